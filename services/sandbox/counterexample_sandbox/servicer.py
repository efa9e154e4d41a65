"""The sandbox's gRPC face."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import grpc

from counterexample.errors import InvalidInput, NotReady
from counterexample.serving.statuses import as_status
from counterexample.v1 import sandbox_pb2 as pb
from counterexample.v1.sandbox_pb2_grpc import SandboxServiceServicer
from counterexample_sandbox import oneshot, toolchains
from counterexample_sandbox.conversation import Conversation
from counterexample_sandbox.dialogue import Dialogue
from counterexample_sandbox.jail.client import Jail, JailError
from counterexample_sandbox.jail.messages import Ending, Launch
from counterexample_sandbox.programs import to_launch
from counterexample_sandbox.sides import Side

if TYPE_CHECKING:  # it loads pydantic
    from counterexample_sandbox.compilers import Compilers

_FAULTS = (JailError, OSError)
_REPORT_SECONDS = 0.1


class SandboxServicer(SandboxServiceServicer):
    def __init__(
        self, jail: Jail, calls: Callable[[], int] = lambda: 0, is_draining: Callable[[], bool] = lambda: False
    ) -> None:
        self._jail = jail
        self._calls = calls
        self._is_draining = is_draining
        self._cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self._lock = threading.Lock()
        self._loaded_compilers: Compilers | None = None

    def hindrance(self) -> str:
        try:
            _ = self._jail.layers  # which starts a new launcher if the last has died
        except _FAULTS:
            return "the jail's launcher does not start"
        return ""

    def DescribeSandbox(
        self, request: pb.DescribeSandboxRequest, context: grpc.ServicerContext
    ) -> pb.DescribeSandboxResponse:
        with as_status(context, *_FAULTS):
            layers = self._jail.layers
            isolation = pb.Isolation(
                tier=pb.Tier.Value(f"TIER_{layers.tier.upper()}"),
                layers=[pb.Layer(name=name, active=on, detail=detail) for name, on, detail in layers.describe()],
                gaps=layers.gaps(),
            )
            offered = [self._describe(name, request.probe_toolchains) for name in toolchains.INTERPRETERS]
            languages = self._compilers().describe() if request.probe_toolchains else []
            return pb.DescribeSandboxResponse(
                isolation=isolation,
                toolchains=offered,
                languages=languages,
                load=self._calls() / self._cores,
                draining=self._is_draining(),
            )

    def Run(self, request: pb.RunRequest, context: grpc.ServicerContext) -> pb.RunResponse:
        with as_status(context, *_FAULTS):
            launch = self._launch(request.program)
            done = oneshot.run(self._jail, launch, request.stdin, lambda process: context.add_callback(process.kill))
            return pb.RunResponse(ending=_ending(done.ending), stdout=done.stdout, stderr=done.stderr)

    def Converse(
        self, request_iterator: Iterator[pb.ConverseRequest], context: grpc.ServicerContext
    ) -> Iterator[pb.ConverseResponse]:
        with as_status(context, *_FAULTS):
            first = next(request_iterator, pb.ConverseRequest())
            if not first.HasField("program"):
                raise InvalidInput("the first message must name the program")
            with Conversation(self._jail, self._launch(first.program)) as conversation:
                context.add_callback(conversation.process.kill)
                for request in request_iterator:
                    exchange = request.exchange
                    lines = _checked_requests(exchange)
                    for replies in conversation.exchange(lines, exchange.cpu_seconds, exchange.idle_seconds):
                        ending = _ending(replies.ending) if replies.ending else None
                        yield pb.ConverseResponse(
                            replies=replies.lines,
                            ending=ending,
                            stderr=replies.stderr,
                            work_seconds=replies.work_seconds,
                        )
                        if ending:
                            return

    def Compile(self, request: pb.CompileRequest, context: grpc.ServicerContext) -> pb.CompileResponse:
        with as_status(context, *_FAULTS):
            build, command = self._compilers().compile(request)
            files = [pb.File(name=name, content=file) for name, file in build.files.items() if isinstance(file, bytes)]
            ending = _ending(build.ending) if build.ending else None
            return pb.CompileResponse(ending=ending, output=build.output, files=files, command=command)

    def Interact(self, request: pb.InteractRequest, context: grpc.ServicerContext) -> Iterator[pb.InteractResponse]:
        with as_status(context, *_FAULTS):
            if not request.idle_seconds > 0:
                raise InvalidInput("an interaction needs positive idle_seconds")
            request.interactor.files.add(name=request.input_name)
            solution, interactor = self._launch(request.solution), self._launch(request.interactor)
            most_queries = request.max_queries if request.HasField("max_queries") else None
            reported_at = time.monotonic()
            for content in request.inputs:
                informed = interactor._replace(files=interactor.files | {request.input_name: content})
                with Side(self._jail, informed) as judge, Side(self._jail, solution) as player:
                    dialogue = Dialogue(player, judge, request.idle_seconds, most_queries)
                    for _ in dialogue.steps():
                        if not context.is_active():
                            return
                        if time.monotonic() - reported_at > _REPORT_SECONDS:
                            yield pb.InteractResponse()
                            reported_at = time.monotonic()
                    concluded = pb.Dialogue(
                        conclusion=pb.Conclusion.Value(f"CONCLUSION_{dialogue.conclusion.upper()}"),
                        solution=_party(player),
                        interactor=_party(judge),
                        transcript=dialogue.transcript(),
                        unflushed=dialogue.unflushed,
                    )
                yield pb.InteractResponse(dialogues=[concluded])
                reported_at = time.monotonic()

    def _launch(self, program: pb.Program) -> Launch:
        language = self._compilers().language(program.language) if program.language else None
        if program.uses_compilers and not language:
            language = self._compilers().native()
        return to_launch(program, self._jail.layers, language)

    def _compilers(self) -> "Compilers":
        from counterexample_sandbox.compilers import Compilers

        with self._lock:
            self._loaded_compilers = self._loaded_compilers or Compilers(self._jail)
            return self._loaded_compilers

    def _describe(self, name: str, probe: bool) -> pb.Toolchain:
        path = ""
        try:
            path = toolchains.interpreter_path(name, self._jail.layers.own_uid)
            return pb.Toolchain(name=name, usable=True, path=path, version=self._version(name) if probe else "")
        except (JailError, NotReady) as error:
            return pb.Toolchain(
                name=name, path=path, problem=f"{path} does not work in the jail: {error}" if path else str(error)
            )

    def _version(self, name: str) -> str:
        # The program is ours, so it needs nobody's consent.
        program = pb.Program(
            toolchain=name, arguments=toolchains.INTERPRETERS[name].print_version, accept_limits_only=True
        )
        done = oneshot.run(self._jail, to_launch(program, self._jail.layers))
        if not done.ending.succeeded:
            raise NotReady(done.stderr.decode(errors="replace").strip()[-300:] or done.ending.reason)
        return done.stdout.decode(errors="replace").strip()


def _checked_requests(exchange: pb.Exchange) -> list[bytes]:
    lines = list(exchange.requests)
    if not lines or b"\n" in b"".join(lines):
        raise InvalidInput("each message after the first must be an exchange of one-line requests")
    if not (exchange.cpu_seconds > 0 and exchange.idle_seconds > 0):
        raise InvalidInput("an exchange needs positive cpu_seconds and idle_seconds")
    return lines


def _party(side: Side) -> pb.Party:
    return pb.Party(ending=_ending(side.stop()), stderr=side.errors())


def _ending(ending: Ending) -> pb.Ending:
    return pb.Ending(
        reason=pb.EndReason.Value(f"END_REASON_{ending.reason.upper()}"),
        exit_code=ending.exit_code,
        signal=ending.signal,
        cpu_seconds=ending.cpu_seconds,
        wall_seconds=ending.wall_seconds,
        peak_memory_bytes=ending.peak_memory_bytes,
    )
