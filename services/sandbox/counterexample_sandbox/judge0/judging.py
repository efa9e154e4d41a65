"""Compiling a program and running its submissions, in the jail."""

from collections.abc import Mapping
from statistics import fmean

from counterexample_sandbox.jail.client import Jail, JailError
from counterexample_sandbox.jail.messages import MIB, Limits
from counterexample_sandbox.judge0 import archives, verdicts
from counterexample_sandbox.judge0.settings import Settings
from counterexample_sandbox.judge0.submissions import Options, Program, Result, Status, Submission
from counterexample_sandbox.languages.builds import Build, Builder
from counterexample_sandbox.languages.installed import Installed

_SHELL_OPERATORS = str.maketrans("\n\r", "  ", "$&;<>|`")
# Today's compilers write far more than Judge0's 4 MB: a Rust binary alone has 12.
_LEAST_COMPILE_DISK = 256 * MIB
_NO_CPU_LIMIT = 10_000_000


class Judge:
    def __init__(self, jail: Jail, settings: Settings, languages: Mapping[int, Installed]) -> None:
        self._jail = jail
        self._settings = settings
        self._languages = languages
        disk = max(_LEAST_COMPILE_DISK, settings.counterexample_disk_kb << 10)
        compile_limits = Limits(
            cpu_seconds=settings.max_cpu_time_limit or _NO_CPU_LIMIT,
            wall_seconds=settings.max_wall_time_limit,
            memory_bytes=settings.max_memory_limit << 10,
            stack_bytes=(settings.max_stack_limit or settings.max_memory_limit) << 10,
            processes=settings.max_max_processes_and_or_threads,
            file_bytes=disk // 4,
            disk_bytes=disk,
            output_bytes=settings.max_max_file_size << 10,
        )
        self._builder = Builder(jail, compile_limits, settings.counterexample_build_cache_kb << 10)

    def prepare(self, program: Program) -> Build | Result:
        """The build, or else the result of every submission of this program."""
        language = self._languages.get(program.language_id)
        if language is None:
            return _internal_error(f"language with id {program.language_id} is no longer installed")
        try:
            limits = self._settings.archive_limits
            additional = archives.unpack(program.additional_files, *limits) if program.additional_files else {}
            files = language.files(program.source_code or b"", additional)
            fallback = language.language.fallback
            older = fallback.options if program.language_id in fallback.ids else ""
            build = self._builder.build(language, files, _harmless(program.compiler_options), older)
        except archives.Unacceptable as error:
            output = f"additional_files was not unpacked: {error}.".encode()
            return Result(Status.COMPILATION_ERROR, compile_output=output, end_reason="archive_limit")
        except (JailError, OSError) as error:
            return _internal_error(str(error))
        return build if build.succeeded else verdicts.of_failed_build(build)

    def run(self, submission: Submission, build: Build) -> Result:
        language, options = self._languages[submission.program.language_id], submission.options
        is_project = language.language.is_project
        arguments = "" if is_project else _harmless(options.command_line_arguments)
        results: list[Result] = []
        try:
            while len(results) < options.number_of_runs and all(result.status is Status.ACCEPTED for result in results):
                done = language.run(
                    self._jail,
                    build.files,
                    arguments,
                    self._limits(options),
                    submission.stdin or b"",
                    "merged" if options.redirect_stderr_to_stdout else "own_limit",
                )
                results.append(verdicts.of_run(done, options, submission.expected_output, is_own_script=is_project))
            tier = self._jail.layers.tier
        except (JailError, OSError) as error:
            return _internal_error(str(error))
        return results[-1]._replace(
            time=round(fmean(result.time or 0 for result in results), 3),
            memory=round(fmean(result.memory or 0 for result in results)),
            compile_output=build.output or None,
            build_cached=build.was_cached if build.ending else None,
            tier=tier,
        )

    def _limits(self, options: Options) -> Limits:
        """A limit of 0 is off in Judge0. Here the wall clock, the memory limit and the server's maximum still hold."""
        settings, memory = self._settings, options.memory_limit << 10
        largest_file = (options.max_file_size or settings.max_max_file_size) << 10
        apart = options.enable_per_process_and_thread_memory_limit
        return Limits(
            cpu_seconds=max(options.cpu_time_limit, options.cpu_extra_time)
            if options.cpu_time_limit
            else _NO_CPU_LIMIT,
            wall_seconds=options.wall_time_limit,
            memory_bytes=settings.max_memory_limit << 10 if apart else memory,
            stack_bytes=options.stack_limit << 10 or memory,
            processes=options.max_processes_and_or_threads,
            file_bytes=largest_file,
            disk_bytes=settings.counterexample_disk_kb << 10,
            output_bytes=largest_file,
            cpu_per_process=options.enable_per_process_and_thread_time_limit,
            address_space_bytes=memory if apart else 0,
        )


def _harmless(words: str | None) -> str:
    """Quoting and globs still work. The shell is in the jail, so this is for Judge0's behaviour and not for safety."""
    return (words or "").strip().translate(_SHELL_OPERATORS)


def _internal_error(message: str) -> Result:
    return Result(Status.INTERNAL_ERROR, message=message)
