package dev.hotline.binaries.symbols;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Checks the signature that a package gave a file, and that debuginfod passes on in a header. */
final class ImaSignatures {
    static final String HEADER = "X-Debuginfod-ImaSignature";

    //  0      1         2      3        7            9
    //  +------+---------+------+--------+------------+-----------+
    //  | 0x03 | version | hash | key id | size, u16  | signature |    The version is 2.
    //  +------+---------+------+--------+------------+-----------+
    private static final String FORM = "0302(\\p{XDigit}{2}){8,}+";
    private static final int HASH_OFFSET = 2;
    private static final int SIGNATURE_OFFSET = 9;

    /** By the kernel's numbers. */
    private static final Map<Integer, String> HASHES = Map.of(2, "SHA1", 4, "SHA256", 5, "SHA384", 6, "SHA512");

    private final String certificateFolders;

    /** The folders have colons between them. */
    ImaSignatures(String certificateFolders) {
        this.certificateFolders = certificateFolders;
    }

    /** Null if one of the certificates' keys signed the file. */
    @Nullable
    String faultOf(Path file, @Nullable String hex) throws IOException {
        if (hex == null) return "it has no signature";
        if (!hex.matches(FORM)) return "its signature is of an unknown form";
        byte[] signature = HexFormat.of().parseHex(hex);
        String hash = HASHES.get((int) signature[HASH_OFFSET]);
        if (hash == null) return "its signature uses an unknown hash";
        for (PublicKey key : keys()) {
            if (verifies(file, signature, hash, key)) return null;
        }
        return "its signature fits no certificate in DEBUGINFOD_IMA_CERT_PATH";
    }

    private static boolean verifies(Path file, byte[] signature, String hash, PublicKey key) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            Signature check = Signature.getInstance(hash + (key.getAlgorithm().equals("EC") ? "withECDSA" : "withRSA"));
            check.initVerify(key);
            byte[] buffer = new byte[1 << 16];
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) check.update(buffer, 0, count);
            return check.verify(signature, SIGNATURE_OFFSET, signature.length - SIGNATURE_OFFSET);
        } catch (GeneralSecurityException ofAnotherKindOfKey) {
            return false;
        }
    }

    private List<PublicKey> keys() throws IOException {
        List<PublicKey> keys = new ArrayList<>();
        for (String folder : certificateFolders.split(":", -1)) {
            if (folder.isEmpty() || !Files.isDirectory(Path.of(folder))) continue;
            try (DirectoryStream<Path> files = Files.newDirectoryStream(Path.of(folder), "*.{pem,crt,cer,der}")) {
                for (Path file : files) {
                    try (InputStream in = Files.newInputStream(file)) {
                        CertificateFactory.getInstance("X.509")
                                .generateCertificates(in)
                                .forEach(certificate -> keys.add(certificate.getPublicKey()));
                    } catch (CertificateException | IOException _) {
                        // A private key may lie beside the certificates.
                    }
                }
            }
        }
        return keys;
    }
}
