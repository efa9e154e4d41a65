package counterexample;

import java.io.ByteArrayOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.util.List;
import java.util.Map;

/**
 * Runs in the jail, on any Java from 8: loads the solution and calls it for each request.
 *
 * <p>execution/wire.py describes the lines that it reads and writes. No file here has a lambda, since a process's first
 * one is slow to start. The package keeps these classes and the user's from hiding each other.
 */
final class Harness implements Runnable {
    private static final int TICK_MILLISECONDS = 12;
    private static final int COLD_TICKS = 8;
    private static final int MOST_TICKS_IN_A_HURRY = 25;

    private enum Phase { WAITING, DECODING, CALLING, ENCODING }

    private final Requests requests = new Requests();
    private final OutputStream replies = new FileOutputStream("/dev/fd/4");
    private final Map<?, ?> settings = (Map<?, ?>) requests.next();
    private final boolean patient = (Boolean) settings.get("patient");
    private volatile Phase phase = Phase.WAITING;
    private volatile int calls;

    private Harness() throws IOException {}

    public static void main(String[] arguments) throws Exception {
        PrintStream nowhere = new PrintStream(new ByteArrayOutputStream()) {
            @Override public void write(byte[] bytes, int start, int length) {}
            @Override public void write(int one) {}
        };
        System.setOut(nowhere);
        System.setErr(nowhere);
        Harness harness = new Harness();
        long stack = (Long) harness.settings.get(harness.patient ? "stack" : "stack_in_a_hurry");
        Thread caller = new Thread(null, harness, "solution", stack);
        caller.start();
        harness.excuseOverheads(caller);
        Runtime.getRuntime().halt(0); // the solution may have left threads running
    }

    @Override
    public void run() {
        try {
            Target target;
            List<?> sizes = (List<?>) settings.get("traced");
            if (sizes != null) {
                Trace.reset(((Long) sizes.get(0)).intValue(), ((Long) sizes.get(1)).intValue());
            }
            if (settings.containsKey("mutant")) {
                Trace.mutant = ((Long) settings.get("mutant")).intValue();
            }
            try {
                target = new Target(settings);
            } catch (Throwable error) {
                reply(describe(error));
                return;
            }
            reply("=null");
            while (requests.await()) {
                calls++;
                String answer = answer(target);
                reply(sizes == null ? answer : "=" + Trace.take());
            }
        } catch (Exception closed) {
            // Nobody is listening any more.
        }
    }

    private String answer(Target target) throws Exception {
        try {
            phase = Phase.DECODING;
            Object[] arguments = target.prepare((List<?>) requests.next());
            Encoder encoder = new Encoder((Long) settings.get("largest_answer"));
            phase = Phase.CALLING;
            if (target.isClass) {
                return "=" + encoder.finish(target.makeCalls(arguments, encoder));
            }
            Object answer = target.call(arguments);
            phase = Phase.ENCODING;
            encoder.value(answer, target.answersWithNodes, 0);
            return "=" + encoder.finish(answer);
        } catch (Encoder.TooDeep error) {
            return "={\"o\":\"a value that is cyclic or nested too deeply\"}";
        } catch (Throwable error) {
            return describe(error);
        } finally {
            phase = Phase.WAITING;
        }
    }

    /**
     * An empty line restarts the sandbox's clock, so that a cold JVM's own work is not taken for a timeout: decoding,
     * encoding, and in a hurry the first slow moments of the solution, when it links lambdas and loads classes.
     */
    private void excuseOverheads(Thread caller) throws Exception {
        int coldTicks = patient ? 0 : COLD_TICKS;
        for (int seen = 0, ticks = 0; caller.isAlive(); ticks++) {
            caller.join(TICK_MILLISECONDS);
            Phase now = phase;
            if (seen != calls) {
                seen = calls;
                ticks = 0;
            } else if (now == Phase.CALLING && coldTicks > 0) {
                coldTicks--;
                reply("");
            } else if ((now == Phase.DECODING || now == Phase.ENCODING) && (patient || ticks < MOST_TICKS_IN_A_HURRY)) {
                reply("");
            }
        }
    }

    private String describe(Throwable error) throws Exception {
        while (error.getCause() != null
                && (error instanceof InvocationTargetException || error instanceof ExceptionInInitializerError)) {
            error = error.getCause();
        }
        int line = 0;
        for (StackTraceElement frame : error.getStackTrace()) {
            if (line <= 0 && settings.get("source_file").equals(frame.getFileName())) {
                line = Math.max(0, frame.getLineNumber());
            }
        }
        String name = error.getClass().getSimpleName();
        String message = error.getMessage() == null ? "" : error.getMessage();
        message = message.substring(0, Math.min(300, message.length()));
        Encoder encoder = new Encoder(Long.MAX_VALUE);
        encoder.value(new Object[] {name.isEmpty() ? "Exception" : name, message, line}, false, 0);
        return "!" + encoder.finish(null);
    }

    private synchronized void reply(String text) throws IOException {
        replies.write((text + "\n").getBytes("ISO-8859-1"));
    }
}
