package dev.hotline.app;

import com.github.luben.zstd.ZstdInputStream;
import com.github.luben.zstd.ZstdOutputStream;
import io.grpc.CallOptions;
import io.grpc.ChannelCredentials;
import io.grpc.ClientInterceptors;
import io.grpc.Codec;
import io.grpc.CompressorRegistry;
import io.grpc.Grpc;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import io.opentelemetry.proto.collector.profiles.v1development.ExportProfilesServiceRequest;
import io.opentelemetry.proto.collector.profiles.v1development.ExportProfilesServiceResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;

/** gRPC's own client for Java, with OpenTelemetry's own messages. */
final class OtlpClient implements AutoCloseable {
    private static final MethodDescriptor<ExportProfilesServiceRequest, ExportProfilesServiceResponse> EXPORT =
            MethodDescriptor.newBuilder(
                            ProtoUtils.marshaller(ExportProfilesServiceRequest.getDefaultInstance()),
                            ProtoUtils.marshaller(ExportProfilesServiceResponse.getDefaultInstance()))
                    .setType(MethodDescriptor.MethodType.UNARY)
                    .setFullMethodName("opentelemetry.proto.collector.profiles.v1development.ProfilesService/Export")
                    .build();

    private static final class Zstd implements Codec {
        @Override
        public String getMessageEncoding() {
            return "zstd";
        }

        @Override
        public OutputStream compress(OutputStream out) throws IOException {
            return new ZstdOutputStream(out);
        }

        @Override
        public InputStream decompress(InputStream in) throws IOException {
            return new ZstdInputStream(in);
        }
    }

    private final ManagedChannel channel;

    OtlpClient(String url, ChannelCredentials credentials) {
        CompressorRegistry.getDefaultInstance().register(new Zstd());
        channel = Grpc.newChannelBuilder(URI.create(url).getAuthority(), credentials)
                .proxyDetector(_ -> null)
                .build();
    }

    /** {@code token} is null for none. */
    ExportProfilesServiceResponse export(byte[] request, String compression, String token) throws IOException {
        Metadata headers = new Metadata();
        if (token != null)
            headers.put(Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER), "Bearer " + token);
        return ClientCalls.blockingUnaryCall(
                ClientInterceptors.intercept(channel, MetadataUtils.newAttachHeadersInterceptor(headers)),
                EXPORT,
                CallOptions.DEFAULT.withCompression(compression),
                ExportProfilesServiceRequest.parseFrom(request));
    }

    @Override
    public void close() {
        channel.shutdownNow();
    }
}
