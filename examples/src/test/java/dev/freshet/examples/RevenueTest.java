package dev.freshet.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Config;
import dev.freshet.rdd.Pair;
import dev.freshet.testkit.JobTester;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class RevenueTest {
    @Test
    void followsOrdersAndCustomers() {
        Config config = Config.of(Map.of("job.customers", "customers", "job.orders", "orders", "job.output", "out"));
        try (JobTester job = JobTester.start(Revenue::new, config)) {
            job.send(
                    "orders",
                    List.of(Pair.of("o1", new Revenue.Order("ann", 100)), Pair.of("o2", new Revenue.Order("bob", 20))));
            job.send("customers", List.of(Pair.of("ann", new Revenue.Customer("gold"))));
            assertThat(job.runBatch().drain("out")).containsExactly(Pair.of("gold", "100"));

            job.send(
                    "customers",
                    List.of(
                            Pair.of("ann", new Revenue.Customer("silver")),
                            Pair.of("bob", new Revenue.Customer("silver"))));
            assertThat(job.runBatch().drain("out"))
                    .containsExactlyInAnyOrder(Pair.of("gold", null), Pair.of("silver", "120"));

            job.send("orders", List.of(Pair.of("o1", null)));
            assertThat(job.runBatch().drain("out")).containsExactly(Pair.of("silver", "20"));
        }
    }
}
