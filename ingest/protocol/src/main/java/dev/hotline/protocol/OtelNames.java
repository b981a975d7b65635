package dev.hotline.protocol;

/** The names of OpenTelemetry's attributes that Hotline both reads and writes. */
public final class OtelNames {
    public static final String SERVICE = "service.name";
    public static final String VERSION = "service.version";
    public static final String BUILD_ID = "process.executable.build_id.gnu";
    public static final String FILE_ID = "process.executable.build_id.htlhash";

    // A profile that was converted from pprof keeps in attributes the fields that OTLP lacks.
    public static final String DEFAULT_TYPE = "pprof.scope.default_sample_type";
    public static final String TYPE_ORDER = "pprof.scope.sample_type_order";
    public static final String DROP_FRAMES = "pprof.profile.drop_frames";
    public static final String KEEP_FRAMES = "pprof.profile.keep_frames";
    public static final String COMMENTS = "pprof.profile.comment";

    private OtelNames() {}
}
