package dev.freshet.checkpoint;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Records with every field filled. */
final class Samples {
    private Samples() {}

    static Plan plan(long batch) {
        return new Plan(
                batch,
                new Plan.Context(1000 + batch, Map.of("state/a", 7L), Map.of("in", Map.of("in/0", 9L)), Map.of()),
                Map.of("in", List.of(new Plan.Range("0", "" + (batch - 1), "" + batch, 1))),
                List.of("out"));
    }

    static JournalEntry entry(long batch) {
        JournalEntry.StateChanges changes = new JournalEntry.StateChanges(
                List.of("java.lang.String"), List.of(List.of(new JournalPart("", new byte[] {'r'}))));
        JournalEntry.SavedOutput output = new JournalEntry.SavedOutput(2, new JournalPart("f", new byte[0]));
        return new JournalEntry(
                plan(batch),
                new JournalEntry.Results("out", Map.of("totals", changes), Map.of("later", output), "7-3"));
    }

    static Manifest manifest(long epoch, long serial, long batch, String... files) {
        List<Manifest.DataFile> data =
                Stream.of(files).map(name -> new Manifest.DataFile(name, 3, 30)).toList();
        return new Manifest(
                serial,
                "job",
                "code",
                1,
                Frontier.START.after(plan(batch)),
                Map.of("out", "kafka"),
                Map.of(
                        "totals",
                        new Manifest.State(
                                "runningReduce",
                                1,
                                List.of("java.lang.String"),
                                "java.lang.Object",
                                3,
                                List.of(data),
                                Map.of("recent", new Manifest.StoredMap("Long", "java.lang.String", 2)))),
                epoch,
                50,
                Map.of("totals", "emitOnClose"),
                Map.of("in", List.of("sink/out", "state/totals")),
                new Manifest.Past("7-4", 9, List.of("c")));
    }
}
