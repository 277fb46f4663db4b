package dev.freshet.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.junit.jupiter.api.Test;

final class FormatsTest {
    @Test
    void aClaimFollowsTheSchema() throws IOException {
        assertThat(viaSchema("Claim", new Claim("id", "t", 5), Formats::writeClaim, Formats::readClaim))
                .isEqualTo("{'identity': 'id', 'token': 't', 'time': 5}");
        assertThat(viaSchema("Started", "id", Formats::writeStarted, Formats::readStarted))
                .isEqualTo("{'identity': 'id'}");
        assertThat(viaSchema("Beat", "7-4", Formats::writeBeat, Formats::readBeat))
                .isEqualTo("{'finished': '7-4'}");
    }

    @Test
    void anEntryFollowsTheSchema() throws IOException {
        String plan =
                "{'batch': 4, 'context': {'time': 1004, 'watermarks': {'state/a': 7}, 'eventTimes': {'in': {'in/0': 9}}, 'broadcasts': {}}, "
                        + "'ranges': {'in': [{'partition': '0', 'from': '3', 'until': '4', 'records': 1}]}, 'sinks': ['out'], ";
        assertThat(viaSchema("Entry", new JournalEntry(Samples.plan(4), null), Formats::writeEntry, Formats::readEntry))
                .isEqualTo(plan + "'results': null}");
        assertThat(viaSchema("Entry", Samples.entry(4), Formats::writeEntry, Formats::readEntry))
                .isEqualTo(
                        plan
                                + "'results': {'firstSink': 'out', 'states': {'totals': {'keyTypes': ['java.lang.String'], "
                                + "'partitions': [[{'file': '', 'inline': 'r'}]]}}, "
                                + "'outputs': {'later': {'records': 2, 'chunks': {'file': 'f', 'inline': ''}}}, 'follows': '7-3'}}");
    }

    @Test
    void aManifestFollowsTheSchema() throws IOException {
        assertThat(viaSchema("Manifest", Samples.manifest(7, 2, 4, "f"), Formats::writeManifest, Formats::readManifest))
                .startsWith(
                        "{'serial': 2, 'jobName': 'job', 'code': 'code', 'parallelism': 1, 'batch': 4, 'context': {'time': 1004,")
                .endsWith(
                        "'positions': {'in': {'0': '4'}}, 'sinks': {'out': 'kafka'}, 'states': {'totals': {'kind': 'runningReduce', 'since': 1, "
                                + "'keyTypes': ['java.lang.String'], 'valueType': 'java.lang.Object', 'keys': 3, 'partitions': [[{'name': 'f', 'entries': 3, 'bytes': 30}]], "
                                + "'maps': {'recent': {'elementType': 'Long', 'valueType': 'java.lang.String', 'since': 2}}}}, "
                                + "'journalEpoch': 7, 'nextBatchLimit': 50, 'stateModes': {'totals': 'emitOnClose'}, 'watermarkReaders': {'in': ['sink/out', 'state/totals']}, "
                                + "'stamp': '7-4', 'unpurgedSince': 9, 'consents': ['c']}");
    }

    /**
     * Returns what Avro's generic reader makes of our bytes. On the way it checks that our reader gets the value back,
     * also when every record in it has gained a field.
     */
    private static <T> String viaSchema(String type, T value, RecordWriter.Format<T> write, RecordReader.Format<T> read)
            throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        write.write(new RecordWriter(EncoderFactory.get().directBinaryEncoder(bytes, null)), value);
        assertThat(read.read(new RecordReader(decoder(bytes), 2))).isEqualTo(value);
        try (InputStream text = Formats.class.getResourceAsStream("format-2.avsc")) {
            Schema all = new Schema.Parser().parse(text);
            Schema schema = all.getTypes().get(all.getIndexNamed(type));
            BinaryDecoder decoder = decoder(bytes);
            GenericRecord record = new GenericDatumReader<GenericRecord>(schema).read(null, decoder);
            assertThat(decoder.isEnd()).isTrue();
            String seen = record.toString().replace('"', '\'').replace(", 'more': {}", "");

            addAField(record);
            bytes.reset();
            new GenericDatumWriter<GenericRecord>(schema)
                    .write(record, EncoderFactory.get().directBinaryEncoder(bytes, null));
            assertThat(read.read(new RecordReader(decoder(bytes), 2))).isEqualTo(value);
            return seen;
        }
    }

    private static void addAField(Object value) {
        if (value instanceof GenericRecord record) {
            record.getSchema().getFields().forEach(field -> addAField(record.get(field.pos())));
            record.put("more", Map.of("later", ByteBuffer.wrap(new byte[] {1, 2, 3})));
        } else if (value instanceof Map<?, ?> map) {
            map.values().forEach(FormatsTest::addAField);
        } else if (value instanceof List<?> list) {
            list.forEach(FormatsTest::addAField);
        }
    }

    private static BinaryDecoder decoder(ByteArrayOutputStream bytes) {
        return DecoderFactory.get().binaryDecoder(bytes.toByteArray(), null);
    }
}
