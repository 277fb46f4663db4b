package com.example.cards;

import dev.freshet.kafka.KafkaSink;
import dev.freshet.kafka.KafkaSource;
import dev.freshet.rdd.Pair;
import dev.freshet.spring.FreshetJobs;
import dev.freshet.stream.DStream;
import dev.freshet.stream.Job;
import dev.freshet.stream.StreamContext;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** Two jobs over payments such as "ann 250". One keeps each card's total, which a route serves. The other reports large payments. */
@SpringBootApplication
public class CardsApplication {
    /** Stands for any bean of the application. */
    record Limits(long large) {
        boolean isLarge(String payment) {
            return centsOf(payment) >= large;
        }
    }

    public static void main(String[] args) {
        SpringApplication.run(CardsApplication.class, args);
    }

    @Bean
    Limits limits(@Value("${cards.large}") long large) {
        return new Limits(large);
    }

    @Bean
    Job totals() {
        return streams -> payments(streams)
                .mapToPair(payment -> Pair.of(payment.split(" ", 2)[0], centsOf(payment)))
                .runningReduce("totals", Long::sum)
                .mapValues(String::valueOf)
                .write(
                        "out",
                        KafkaSink.topic(streams.config().getString("job.output"))
                                .pairs(StringSerializer::new, StringSerializer::new));
    }

    @Bean
    Job alerts(Limits limits) {
        return streams -> payments(streams)
                .filter(limits::isLarge)
                .write(
                        "out",
                        KafkaSink.topic(streams.config().getString("job.output"))
                                .values(StringSerializer::new));
    }

    @RestController
    static class Cards {
        private final FreshetJobs jobs;

        Cards(FreshetJobs jobs) {
            this.jobs = jobs;
        }

        @GetMapping("/cards/{card}")
        long total(@PathVariable("card") String card) {
            return jobs.get("totals").query("totals", card, Long.class).value().orElse(0L);
        }
    }

    private static DStream<String> payments(StreamContext streams) {
        return streams.read(
                "payments",
                KafkaSource.topics(streams.config().getString("job.input")).values(StringDeserializer::new));
    }

    private static long centsOf(String payment) {
        return Long.parseLong(payment.split(" ", 2)[1]);
    }
}
