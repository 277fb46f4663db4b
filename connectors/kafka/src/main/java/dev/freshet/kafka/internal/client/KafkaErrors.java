package dev.freshet.kafka.internal.client;

import dev.freshet.FreshetException;
import dev.freshet.UnavailableException;
import dev.freshet.connector.FencedException;
import dev.freshet.connector.LimitedRetryException;
import dev.freshet.internal.Causes;
import java.io.Serializable;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.net.http.HttpTimeoutException;
import java.util.List;
import javax.net.ssl.SSLException;
import org.apache.kafka.clients.consumer.InvalidOffsetException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.CorruptRecordException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/**
 * Sorts the failures of one source or sink into those that waiting cures and those that stop the job.
 *
 * @param who the beginning of a sentence, such as "Source 'orders'"
 * @param acls what it needs to be allowed, since Kafka does not always say what it refused
 */
public record KafkaErrors(String who, String servers, String acls) implements Serializable {
    public FreshetException explain(Throwable failure) {
        List<Throwable> causes = Causes.of(failure);
        Throwable root = causes.get(causes.size() - 1);
        for (Throwable cause : causes) {
            if (cause instanceof FreshetException explained) {
                return explained;
            } else if (cause instanceof AuthenticationException && isOverloaded(cause)) {
                return new UnavailableException(
                        who + " is turned away by Kafka at " + servers + ": " + cause.getMessage(), cause);
            } else if (cause instanceof AuthenticationException) {
                String reason = cause.getMessage() + (cause.getCause() == null ? "" : ": " + root.getMessage());
                return new FreshetException(
                        who + " cannot log in to Kafka at " + servers + ". Check kafka.sasl.* and kafka.ssl.*. "
                                + reason,
                        cause);
            } else if (isDenial(cause)) {
                return new FreshetException(
                        who + " is not authorized by Kafka at " + servers + ": " + cause.getMessage() + "\nIt needs "
                                + acls + ".",
                        cause);
            } else if (cause instanceof InvalidConfigurationException || cause instanceof InvalidTimestampException) {
                return refused(cause);
            } else if (cause instanceof ProducerFencedException || cause instanceof InvalidProducerEpochException) {
                return new FencedException(
                        who + " was fenced: another process has its transactional id, or its transaction timed out.",
                        cause);
            } else if (cause instanceof InvalidOffsetException invalid) {
                return changed("the offset to read is no longer in " + invalid.partitions());
            }
        }
        if (root instanceof org.apache.kafka.common.errors.TimeoutException) {
            return unreachable(String.valueOf(root.getMessage()), failure);
        }
        String problem = who + " failed on Kafka at " + servers + ": " + root;
        return isOutage(root)
                ? new UnavailableException(problem, failure)
                : new LimitedRetryException(
                        problem,
                        failure,
                        problem + "\nNothing is lost. The brokers' logs should say more. Mend the "
                                + "cause, and start the job again.");
    }

    /** Kafka calls a corrupt record retriable too, though it is read from the same disk again. */
    private static boolean isOutage(Throwable failure) {
        return (failure instanceof RetriableException && !(failure instanceof CorruptRecordException))
                || failure instanceof SocketException
                || failure instanceof InterruptedException;
    }

    /** Amazon MSK limits the rate of new connections, and refuses the excess as failed logins. */
    private static boolean isOverloaded(Throwable failure) {
        return String.valueOf(failure.getMessage()).contains("Too many connects");
    }

    /** The producer gives no type to a denial of the marker's topic. */
    private static boolean isDenial(Throwable failure) {
        return failure instanceof AuthorizationException
                || String.valueOf(failure.getMessage()).endsWith("Topic authorization failed.");
    }

    public FreshetException refused(Throwable cause) {
        return new FreshetException(who + " was refused by Kafka at " + servers + ": " + cause.getMessage(), cause);
    }

    public UnavailableException unreachable(String detail, @Nullable Throwable cause) {
        return new UnavailableException(
                who + " got no answer from Kafka at " + servers + ". If the brokers are up, check "
                        + ClientSettings.SERVERS + " and kafka.security.protocol. (" + detail + ")",
                cause);
    }

    /** The job recovers, and so compares its durable positions with the topics. That is where a loss is put to the user. */
    public UnavailableException changed(String detail) {
        return changed(detail, false);
    }

    /** As {@link #changed}, for a topic that is missing or has another id. */
    public UnavailableException deleted(String topic) {
        return changed("the topic " + topic + " was deleted", true);
    }

    private UnavailableException changed(String detail, boolean topicGone) {
        return new LimitedRetryException(
                who + " finds its input changed, and will check what is lost: " + detail,
                new InputChangedException(detail, topicGone),
                who + " keeps finding its input changed, though its positions are sound: " + detail
                        + ". Check that the topic's replicas agree, and that its retention outlasts a batch.");
    }

    public FreshetException missing(String topic) {
        return new FreshetException(who + " needs the topic '" + topic + "', which does not exist on " + servers
                + ". Create it, or correct the name.");
    }

    /** Describes what a deserializer threw, or throws it on if the record is not to blame, as when a registry is down. */
    public static String blameRecord(Exception failure) {
        throwUnlessAboutRecord(failure);
        return failure.toString();
    }

    public static void throwUnlessAboutRecord(Exception failure) {
        for (Throwable cause : Causes.of(failure)) {
            if (cause instanceof FreshetException explained) {
                throw explained;
            } else if (cause instanceof AuthenticationException
                    || cause instanceof AuthorizationException
                    || cause instanceof SSLException) {
                throw new FreshetException("A service that records depend on refuses the job: " + cause, failure);
            } else if (cause instanceof RetriableException
                    || cause instanceof SocketException
                    || cause instanceof SocketTimeoutException
                    || cause instanceof UnknownHostException
                    || cause instanceof HttpTimeoutException
                    || cause instanceof InterruptedException) {
                throw new UnavailableException("A service that records depend on is away: " + cause, failure);
            }
        }
    }

    /** Kafka no longer holds what a position or range says. It is the cause of what {@link #changed} gives. */
    public static final class InputChangedException extends Exception {
        private final boolean topicGone;

        InputChangedException(String detail, boolean topicGone) {
            super(detail);
            this.topicGone = topicGone;
        }

        public boolean isTopicGone() {
            return topicGone;
        }
    }
}
