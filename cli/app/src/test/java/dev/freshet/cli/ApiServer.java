package dev.freshet.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.freshet.fixtures.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.Set;
import java.util.UUID;

/** A real Kubernetes API server on loopback, with a namespace that enforces the restricted profile. */
final class ApiServer implements AutoCloseable {
    private final Path directory;
    private final Program etcd;
    private final Program server;

    ApiServer(Path directory) throws Exception {
        Program.require("helm", "etcd", "kube-apiserver", "kubectl");
        this.directory = directory;
        String etcdUrl = "http://127.0.0.1:" + Programs.freePort();
        etcd = startEtcd(etcdUrl);
        server = startApiServer(etcdUrl);
    }

    /** Gives a program the server that runs in this directory, and no other. */
    static ProcessBuilder withClient(ProcessBuilder program, Path directory) {
        program.environment().keySet().retainAll(Set.of("PATH", "JAVA_HOME", "JAVA_OPTS", "FRESHET_NO_BUILD"));
        program.environment().put("HOME", directory.toString());
        program.environment().put("KUBECONFIG", directory.resolve("kubeconfig").toString());
        return program;
    }

    void awaitNamespace() throws IOException {
        await().atMost(Program.PATIENCE)
                .untilAsserted(() -> assertThat(
                                run("kubectl", "get", "--raw", "/readyz").out())
                        .as("%s%s", etcd.output(), server.output())
                        .isEqualTo("ok"));
        run("kubectl", "create", "namespace", "jobs").ok();
        run("kubectl", "label", "namespace", "jobs", "pod-security.kubernetes.io/enforce=restricted")
                .ok();
        run("kubectl", "create", "serviceaccount", "default").ok();
    }

    private Program startEtcd(String url) throws IOException {
        String peers = "http://127.0.0.1:" + Programs.freePort();
        return Program.start(Program.command(
                "etcd",
                "--data-dir",
                directory.resolve("etcd"),
                "--listen-client-urls",
                url,
                "--advertise-client-urls",
                url,
                "--listen-peer-urls",
                peers,
                "--initial-advertise-peer-urls",
                peers,
                "--initial-cluster",
                "default=" + peers));
    }

    private Program startApiServer(String etcdUrl) throws Exception {
        int port = Programs.freePort();
        String token = UUID.randomUUID().toString();
        byte[] secret = KeyPairGenerator.getInstance("RSA")
                .generateKeyPair()
                .getPrivate()
                .getEncoded();
        Path key = Files.writeString(
                directory.resolve("key.pem"),
                "-----BEGIN PRIVATE KEY-----\n" + Base64.getMimeEncoder().encodeToString(secret)
                        + "\n-----END PRIVATE KEY-----\n");
        Files.writeString(directory.resolve("kubeconfig"), """
                apiVersion: v1
                kind: Config
                clusters: [{name: test, cluster: {server: "https://127.0.0.1:%d", certificate-authority: apiserver.crt}}]
                users: [{name: test, user: {token: %s}}]
                contexts: [{name: test, context: {cluster: test, user: test, namespace: jobs}}]
                current-context: test
                """.formatted(port, token));
        return Program.start(Program.command(
                "kube-apiserver",
                "--etcd-servers",
                etcdUrl,
                "--bind-address",
                "127.0.0.1",
                "--advertise-address",
                "127.0.0.1",
                "--endpoint-reconciler-type",
                "none",
                "--authorization-mode",
                "RBAC",
                "--secure-port",
                port,
                "--cert-dir",
                directory,
                "--token-auth-file",
                Files.writeString(directory.resolve("tokens"), token + ",admin,1,system:masters\n"),
                "--service-account-issuer",
                "test",
                "--service-account-key-file",
                key,
                "--service-account-signing-key-file",
                key));
    }

    private Program.Result run(Object... command) throws IOException {
        return Program.run(withClient(Program.command(command), directory));
    }

    @Override
    public void close() throws IOException {
        try (etcd) {
            server.close();
        }
    }
}
