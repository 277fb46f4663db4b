package yardstick;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A file of queries, each after a comment with its name and, if its rows change, the columns of its key. */
public final class Queries {
    public record Query(List<String> key, String sql) {}

    /** What RANGES(x) stands for: a count of all bids, and one for each range of prices. */
    private static final String RANGES = "ARRAY[COUNT($1), COUNT($1) FILTER (WHERE price < 10000),"
            + " COUNT($1) FILTER (WHERE price >= 10000 AND price < 1000000), COUNT($1) FILTER (WHERE price >= 1000000)]";

    private Queries() {}

    public static Map<String, Query> in(String resource) throws IOException {
        Map<String, Query> queries = new LinkedHashMap<>();
        try (InputStream file = Queries.class.getResourceAsStream("/" + resource)) {
            for (String part :
                    new String(file.readAllBytes(), UTF_8).substring(3).split("\n-- ", -1)) {
                String[] headAndSql = part.split("\n", 2);
                List<String> head = List.of(headAndSql[0].split(" ", -1));
                queries.put(
                        head.get(0),
                        new Query(head.subList(1, head.size()), headAndSql[1].replaceAll("RANGES\\((.*?)\\)", RANGES)));
            }
        }
        return queries;
    }
}
