package dev.freshet.spring.internal;

import io.micrometer.core.instrument.MeterRegistry;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.actuate.health.Status;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Each optional library has a class of its own, which is loaded only if the application has that library. */
@AutoConfiguration
public final class FreshetAutoConfiguration {
    @Bean
    JobRunner freshetJobRunner(ApplicationContext context) {
        return new JobRunner(context);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.boot.actuate.health.HealthIndicator")
    static final class HealthInBoot3 {
        @Bean
        HealthIndicator freshetHealthIndicator(JobRunner runner) {
            return () -> Health.status(runner.isHealthy() ? Status.UP : Status.DOWN)
                    .withDetails(runner.describe())
                    .build();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.boot.health.contributor.HealthIndicator")
    static final class HealthInBoot4 {
        @Bean
        org.springframework.boot.health.contributor.HealthIndicator freshetHealthIndicator(JobRunner runner) {
            return () -> org.springframework.boot.health.contributor.Health.status(runner.isHealthy() ? "UP" : "DOWN")
                    .withDetails(runner.describe())
                    .build();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "io.micrometer.core.instrument.MeterRegistry")
    static final class Meters {
        @Bean
        JobMeters freshetMeters(JobRunner runner, ObjectProvider<MeterRegistry> registries) {
            return new JobMeters(runner, registries);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "io.prometheus.metrics.model.registry.PrometheusRegistry")
    static final class Histograms {
        @Bean
        SmartInitializingSingleton freshetHistograms(JobRunner runner, ObjectProvider<PrometheusRegistry> registries) {
            return () -> registries.forEach(registry -> registry.register(new JobHistograms(runner)));
        }
    }
}
