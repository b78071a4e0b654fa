import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.UUID;

/** One folder of fixtures, and beside it the JSON file with DL4J's report on each. */
final class Fixtures {
    /** Noon on 2025-01-01 as a zip stores it, which says nothing about the release. */
    private static final int ZIP_TIME = (2025 - 1980) << 25 | 1 << 21 | 1 << 16 | 12 << 11;
    private static final int UNIX_TIME = 1_735_732_800;

    interface Writing {
        void to(File file) throws Exception;
    }

    private final File folder;
    private final Report index = new Report();

    Fixtures(File parent, String group) {
        folder = new File(parent, group);
    }

    File add(String name, String format, Report report, Writing writing) throws Exception {
        File file = new File(folder, name);
        folder.mkdirs();
        writing.to(file);
        if (file.isFile()) pinZipTimes(file);
        index.with(name, report.with("format", format));
        Files.writeString(new File(folder + ".json").toPath(), Report.json(index) + "\n");
        return file;
    }

    /** Puts zeros in the place of each random UUID. */
    static void pinIds(File file) throws IOException {
        String bytes = Files.readString(file.toPath(), StandardCharsets.ISO_8859_1);
        String pinned = bytes.replaceAll("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}", new UUID(0, 0).toString());
        Files.writeString(file.toPath(), pinned, StandardCharsets.ISO_8859_1);
    }

    /** The clock is the only thing that differs between two saves of a zip. */
    private static void pinZipTimes(File file) throws IOException {
        Files.write(file.toPath(), withPinnedTimes(Files.readAllBytes(file.toPath())));
    }

    /** Changes the bytes in place if they are a zip. */
    private static byte[] withPinnedTimes(byte[] bytes) {
        ByteBuffer zip = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        if (zip.limit() < 22 || zip.getInt(0) != 0x04034b50) return bytes;
        int entry = zip.getInt(zip.limit() - 6);
        while (zip.getInt(entry) == 0x02014b50) {
            int local = zip.getInt(entry + 42);
            zip.putInt(entry + 12, ZIP_TIME).putInt(local + 10, ZIP_TIME);
            pinUnixTimes(zip, entry + 46 + zip.getShort(entry + 28), zip.getShort(entry + 30));
            pinUnixTimes(zip, local + 30 + zip.getShort(local + 26), zip.getShort(local + 28));
            entry += 46 + zip.getShort(entry + 28) + zip.getShort(entry + 30) + zip.getShort(entry + 32);
        }
        return bytes;
    }

    /** The same for a piece of a zip, whose headers can be found only by their signatures. */
    static byte[] withPinnedHeaders(byte[] bytes) {
        ByteBuffer piece = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        for (int start = 0; start + 16 <= piece.limit(); start++) {
            if (piece.getInt(start) == 0x04034b50) piece.putInt(start + 10, ZIP_TIME);
            if (piece.getInt(start) == 0x02014b50) piece.putInt(start + 12, ZIP_TIME);
        }
        return bytes;
    }

    /** Releases that edit a zip as a file system add an extra field of times. */
    private static void pinUnixTimes(ByteBuffer zip, int extra, int length) {
        for (int field = extra; field < extra + length; field += 4 + zip.getShort(field + 2)) {
            if (zip.getShort(field) != 0x5455) continue;
            for (int time = 1; time < zip.getShort(field + 2); time += 4) zip.putInt(field + 4 + time, UNIX_TIME);
        }
    }
}
