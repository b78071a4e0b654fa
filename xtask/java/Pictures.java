// #if M2.1..
import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import javax.imageio.ImageIO;
import javax.imageio.ImageReader;
import javax.imageio.stream.MemoryCacheImageInputStream;
import org.datavec.image.loader.NativeImageLoader;

/** Pictures, each with the arrays that {@code NativeImageLoader} makes of it. */
final class Pictures {
    private record Request(int height, int width, int channels, boolean channelsFirst) {}

    /** A few small ones, as fixtures. */
    static void writeSome(Fixtures fixtures) throws Exception {
        Map<String, byte[]> drawings = new Drawings(6, 10).all();
        drawings.keySet().retainAll(List.of("rgb.png", "rgb-16.png", "grey-alpha.png", "rgba.tiff", "grey-alpha.tiff",
                "palette-4.tiff", "fax.tiff", "lzw.tiff", "grey-1.bmp", "run-length.bmp", "palette-4.gif", "rgb.jpeg",
                "progressive.jpeg", "orientation-6.jpeg", "orientation-7.png"));
        write(fixtures, drawings, List.of(new Request(6, 10, 3, true), new Request(4, 3, 1, true), new Request(7, 4, 4, false)));
    }

    /** Every format and colour type: as it is, grown, shrunk, halved (for which OpenCV has other code), and stretched. */
    static void writeAll(Fixtures fixtures) throws Exception {
        write(fixtures, new Drawings(18, 22).all(), List.of(
                new Request(18, 22, 1, true), new Request(18, 22, 3, true), new Request(18, 22, 4, true),
                new Request(25, 31, 1, true), new Request(25, 31, 3, false), new Request(5, 7, 1, false),
                new Request(5, 7, 3, true), new Request(5, 7, 4, false), new Request(9, 11, 3, true),
                new Request(40, 3, 3, true), new Request(1, 1, 3, true)));
    }

    /** Pictures of the size of a small photograph, shrunk and grown as for a model. */
    static void writeLarge(Fixtures fixtures) throws Exception {
        Map<String, byte[]> drawings = new Drawings(151, 203).all();
        drawings.keySet().removeIf(name -> !name.matches("(rgb|rgb-16|grey|progressive|chroma-4..)\\.(png|jpeg)"));
        write(fixtures, drawings, List.of(new Request(28, 28, 1, true), new Request(64, 224, 3, true)));
    }

    private static void write(Fixtures fixtures, Map<String, byte[]> drawings, List<Request> requests) throws Exception {
        Samples.use("FLOAT");
        for (var drawing : drawings.entrySet()) {
            String name = drawing.getKey();
            String format = name.substring(name.indexOf('.') + 1);
            boolean needsStandIn = !loads(drawing.getValue());
            byte[] judged = needsStandIn ? asPng(drawing.getValue(), format) : drawing.getValue();

            Report report = new Report().with("stand_in", needsStandIn);
            for (Request request : requests) {
                var loader = new NativeImageLoader(request.height, request.width, request.channels);
                String key = request.height + "x" + request.width + "x" + request.channels + (request.channelsFirst ? "" : " last");
                report.tensor(key, loader.asMatrix(new ByteArrayInputStream(judged), request.channelsFirst));
            }
            fixtures.add(name, format, report, file -> Files.write(file.toPath(), drawing.getValue()));
        }
    }

    /** This release throws on every GIF, and on some TIFFs of less than 8 bits. */
    private static boolean loads(byte[] picture) {
        try {
            new NativeImageLoader().asMatrix(new ByteArrayInputStream(picture));
            return true;
        } catch (IOException failure) {
            return false;
        }
    }

    /** The same pixels, as the JDK decodes them. */
    private static byte[] asPng(byte[] picture, String format) throws IOException {
        ImageReader reader = Drawings.ofJdk(ImageIO.getImageReadersByFormatName(format));
        reader.setInput(new MemoryCacheImageInputStream(new ByteArrayInputStream(picture)));
        BufferedImage image = reader.read(0);
        return Drawings.encode(image, "png");
    }
}
// #end
