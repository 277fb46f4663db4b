package dev.freshet.checkpoint;

import dev.freshet.checkpoint.JournalEntry.Results;
import dev.freshet.checkpoint.JournalEntry.SavedOutput;
import dev.freshet.checkpoint.JournalEntry.StateChanges;
import java.io.IOException;
import java.util.Map;

/**
 * Writes the records of {@code format-2.avsc}, and reads those and the records of {@code format-1.avsc}. It goes field by
 * field, because parsing a schema would load a JSON library at every start; a test holds this class to the schema.
 */
final class Formats {
    private Formats() {}

    static void writeClaim(RecordWriter out, Claim claim) throws IOException {
        out.text(claim.identity());
        out.text(claim.token());
        out.number(claim.time());
        out.end();
    }

    static Claim readClaim(RecordReader in) throws IOException {
        return in.end(new Claim(in.text(), in.text(), in.number()));
    }

    static void writeStarted(RecordWriter out, String identity) throws IOException {
        out.text(identity);
        out.end();
    }

    static String readStarted(RecordReader in) throws IOException {
        return in.end(in.text());
    }

    static void writeBeat(RecordWriter out, String finished) throws IOException {
        out.text(finished);
        out.end();
    }

    static String readBeat(RecordReader in) throws IOException {
        return in.end(in.text());
    }

    static void writeEntry(RecordWriter out, JournalEntry entry) throws IOException {
        Plan plan = entry.plan();
        out.number(plan.batch());
        writeContext(out, plan.context());
        out.map(plan.ranges(), (to, ranges) -> to.list(ranges, Formats::writeRange));
        out.list(plan.sinks(), RecordWriter::text);
        out.optional(entry.results(), Formats::writeResults);
        out.end();
    }

    static JournalEntry readEntry(RecordReader in) throws IOException {
        Plan plan = new Plan(
                in.number(),
                readContext(in),
                in.map(from -> from.list(Formats::readRange)),
                in.list(RecordReader::text));
        return in.end(new JournalEntry(plan, in.isFormatOne() ? null : in.optional(Formats::readResults)));
    }

    static void writeManifest(RecordWriter out, Manifest manifest) throws IOException {
        out.number(manifest.serial());
        out.text(manifest.jobName());
        out.text(manifest.code());
        out.number(manifest.parallelism());
        out.number(manifest.frontier().batch());
        writeContext(out, manifest.frontier().context());
        out.map(manifest.frontier().positions(), (to, positions) -> to.map(positions, RecordWriter::text));
        out.map(manifest.sinks(), RecordWriter::text);
        out.map(manifest.states(), Formats::writeState);
        out.number(manifest.journalEpoch());
        out.number(manifest.nextBatchLimit());
        out.map(manifest.stateModes(), RecordWriter::text);
        out.map(manifest.watermarkReaders(), (to, readers) -> to.list(readers, RecordWriter::text));
        out.text(manifest.past().stamp());
        out.number(manifest.past().unpurgedSince());
        out.list(manifest.past().consents(), RecordWriter::text);
        out.end();
    }

    static Manifest readManifest(RecordReader in) throws IOException {
        return in.end(new Manifest(
                in.number(),
                in.text(),
                in.text(),
                (int) in.number(),
                new Frontier(in.number(), readContext(in), in.map(from -> from.map(RecordReader::text))),
                in.map(RecordReader::text),
                in.map(Formats::readState),
                in.isFormatOne() ? Layout.NO_EPOCH : in.number(),
                in.isFormatOne() ? Manifest.NO_LIMIT : in.number(),
                in.isFormatOne() ? Map.of() : in.map(RecordReader::text),
                in.isFormatOne() ? Map.of() : in.map(from -> from.list(RecordReader::text)),
                in.isFormatOne()
                        ? Manifest.Past.FORMAT_ONE
                        : new Manifest.Past(in.text(), in.number(), in.list(RecordReader::text))));
    }

    private static void writeRange(RecordWriter out, Plan.Range range) throws IOException {
        out.text(range.partition());
        out.text(range.from());
        out.text(range.until());
        out.number(range.records());
        out.end();
    }

    private static Plan.Range readRange(RecordReader in) throws IOException {
        return in.end(new Plan.Range(in.text(), in.text(), in.text(), in.number()));
    }

    private static void writeContext(RecordWriter out, Plan.Context context) throws IOException {
        out.number(context.time());
        out.map(context.watermarks(), RecordWriter::number);
        out.map(context.eventTimes(), (to, times) -> to.map(times, RecordWriter::number));
        out.map(context.broadcasts(), RecordWriter::text);
        out.end();
    }

    private static Plan.Context readContext(RecordReader in) throws IOException {
        return in.end(new Plan.Context(
                in.number(),
                in.map(RecordReader::number),
                in.map(from -> from.map(RecordReader::number)),
                in.map(RecordReader::text)));
    }

    private static void writeResults(RecordWriter out, Results results) throws IOException {
        out.text(results.firstSink());
        out.map(results.states(), Formats::writeChanges);
        out.map(results.outputs(), Formats::writeOutput);
        out.text(results.follows());
        out.end();
    }

    private static Results readResults(RecordReader in) throws IOException {
        return in.end(new Results(in.text(), in.map(Formats::readChanges), in.map(Formats::readOutput), in.text()));
    }

    private static void writeChanges(RecordWriter out, StateChanges changes) throws IOException {
        out.list(changes.keyTypes(), RecordWriter::text);
        out.list(changes.partitions(), (to, parts) -> to.list(parts, Formats::writePart));
        out.end();
    }

    private static StateChanges readChanges(RecordReader in) throws IOException {
        return in.end(new StateChanges(in.list(RecordReader::text), in.list(from -> from.list(Formats::readPart))));
    }

    private static void writeOutput(RecordWriter out, SavedOutput output) throws IOException {
        out.number(output.records());
        out.optional(output.chunks(), Formats::writePart);
        out.end();
    }

    private static SavedOutput readOutput(RecordReader in) throws IOException {
        return in.end(new SavedOutput(in.number(), in.optional(Formats::readPart)));
    }

    private static void writePart(RecordWriter out, JournalPart part) throws IOException {
        out.text(part.file());
        out.bytes(part.inline());
        out.end();
    }

    private static JournalPart readPart(RecordReader in) throws IOException {
        return in.end(new JournalPart(in.text(), in.bytes()));
    }

    private static void writeState(RecordWriter out, Manifest.State state) throws IOException {
        out.text(state.kind());
        out.number(state.since());
        out.list(state.keyTypes(), RecordWriter::text);
        out.text(state.valueType());
        out.number(state.keys());
        out.list(state.partitions(), (to, files) -> to.list(files, Formats::writeDataFile));
        out.map(state.maps(), Formats::writeStoredMap);
        out.end();
    }

    private static void writeStoredMap(RecordWriter out, Manifest.StoredMap map) throws IOException {
        out.text(map.elementType());
        out.text(map.valueType());
        out.number(map.since());
        out.end();
    }

    private static Manifest.StoredMap readStoredMap(RecordReader in) throws IOException {
        return in.end(new Manifest.StoredMap(in.text(), in.text(), in.number()));
    }

    private static Manifest.State readState(RecordReader in) throws IOException {
        return in.end(new Manifest.State(
                in.text(),
                in.number(),
                in.list(RecordReader::text),
                in.text(),
                in.number(),
                in.list(from -> from.list(Formats::readDataFile)),
                in.isFormatOne() ? Map.of() : in.map(Formats::readStoredMap)));
    }

    private static void writeDataFile(RecordWriter out, Manifest.DataFile file) throws IOException {
        out.text(file.name());
        out.number(file.entries());
        out.number(file.bytes());
        out.end();
    }

    private static Manifest.DataFile readDataFile(RecordReader in) throws IOException {
        return in.end(new Manifest.DataFile(in.text(), in.number(), in.number()));
    }
}
