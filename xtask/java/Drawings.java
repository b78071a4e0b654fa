// #if M2.1..
import java.awt.Transparency;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.IndexColorModel;
import java.awt.image.WritableRaster;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.zip.CRC32;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import javax.imageio.ImageTypeSpecifier;
import javax.imageio.ImageWriteParam;
import javax.imageio.ImageWriter;
import javax.imageio.metadata.IIOMetadata;
import javax.imageio.plugins.tiff.BaselineTIFFTagSet;
import javax.imageio.plugins.tiff.TIFFDirectory;
import javax.imageio.plugins.tiff.TIFFField;
import javax.imageio.stream.ImageOutputStream;
import javax.imageio.stream.MemoryCacheImageOutputStream;
import org.w3c.dom.Element;
import org.w3c.dom.Node;

/** Pictures in each format and colour type, which the JDK encodes: it shares no code with DataVec or with us. */
final class Drawings {
    private static final List<String> KINDS = List.of("grey", "grey-alpha", "rgb", "rgba", "grey-16", "grey-alpha-16",
            "rgb-16", "rgba-16", "grey-1", "grey-2", "grey-4", "palette", "palette-1", "palette-4", "palette-alpha");

    private final int height;
    private final int width;

    Drawings(int height, int width) {
        this.height = height;
        this.width = width;
    }

    /** Each file's name and bytes. */
    Map<String, byte[]> all() throws IOException {
        Map<String, byte[]> files = new LinkedHashMap<>();
        for (String kind : KINDS) {
            files.put(kind + ".png", encode(draw(kind), "png"));
            if (!kind.equals("palette-alpha")) files.put(kind + ".tiff", encode(draw(kind), "tiff"));
        }
        for (String kind : List.of("grey", "rgb", "grey-1", "palette", "palette-1", "palette-4")) {
            files.put(kind + ".bmp", encode(draw(kind), "bmp"));
        }
        files.put("run-length.bmp", encode(draw("palette"), "bmp", Encoding.compressed("BI_RLE8")));
        for (String kind : List.of("grey", "grey-1", "palette", "palette-4", "palette-alpha")) {
            files.put(kind + ".gif", encode(draw(kind), "gif"));
        }

        files.put("interlaced.png", encode(draw("rgb"), "png", Encoding.PROGRESSIVE));
        for (String compression : List.of("LZW", "ZLib", "PackBits")) {
            files.put(compression.toLowerCase() + ".tiff", encode(draw("rgb"), "tiff", Encoding.compressed(compression)));
        }
        files.put("fax.tiff", encode(draw("grey-1"), "tiff", Encoding.compressed("CCITT T.6")));

        files.put("grey.jpeg", encode(draw("grey"), "jpeg"));
        files.put("rgb.jpeg", encode(draw("rgb"), "jpeg"));
        files.put("progressive.jpeg", encode(draw("rgb"), "jpeg", Encoding.PROGRESSIVE));
        files.put("chroma-422.jpeg", encode(draw("rgb"), "jpeg", Encoding.subsampled(2, 1)));
        files.put("chroma-444.jpeg", encode(draw("rgb"), "jpeg", Encoding.subsampled(1, 1)));

        for (int orientation = 1; orientation <= 8; orientation++) {
            String name = "orientation-" + orientation;
            files.put(name + ".jpeg", jpegWithExif(files.get("grey.jpeg"), exif(orientation)));
            files.put(name + ".png", pngWithExif(files.get("rgb.png"), exif(orientation)));
            files.put(name + ".tiff", encode(draw("rgb"), "tiff", Encoding.oriented(orientation)));
        }
        return files;
    }

    /** Waves under noise, which differ from band to band. */
    BufferedImage draw(String kind) {
        ColorModel colours = colourModel(kind);
        WritableRaster raster = colours.createCompatibleWritableRaster(width, height);
        Random random = new Random(kind.hashCode());
        for (int band = 0; band < raster.getNumBands(); band++) {
            int levels = 1 << raster.getSampleModel().getSampleSize(band);
            for (int y = 0; y < height; y++) {
                for (int x = 0; x < width; x++) {
                    double wave = 0.35 * StrictMath.sin(x * (0.5 - 0.1 * band) + y * 0.2 * band + band);
                    raster.setSample(x, y, band, (int) (levels * (0.35 + wave + 0.3 * random.nextDouble())));
                }
            }
        }
        return new BufferedImage(colours, raster, false, null);
    }

    private static ColorModel colourModel(String kind) {
        String lastWord = kind.substring(kind.lastIndexOf('-') + 1);
        int bits = Character.isDigit(lastWord.charAt(0)) ? Integer.parseInt(lastWord) : 8;
        boolean isGrey = kind.startsWith("grey");
        boolean hasAlpha = kind.contains("alpha") || kind.startsWith("rgba");
        if (kind.startsWith("palette") || bits < 8) return palette(bits, isGrey, hasAlpha);

        ColorSpace space = ColorSpace.getInstance(isGrey ? ColorSpace.CS_GRAY : ColorSpace.CS_sRGB);
        int transparency = hasAlpha ? Transparency.TRANSLUCENT : Transparency.OPAQUE;
        int type = bits == 16 ? DataBuffer.TYPE_USHORT : DataBuffer.TYPE_BYTE;
        return new ComponentColorModel(space, hasAlpha, false, transparency, type);
    }

    private static ColorModel palette(int bits, boolean isGrey, boolean hasAlpha) {
        int[] colours = new int[1 << bits];
        Random random = new Random(bits);
        for (int i = 0; i < colours.length; i++) {
            colours[i] = isGrey ? 0x010101 * (i * 255 / (colours.length - 1)) : random.nextInt(1 << 24);
        }
        int transparent = hasAlpha ? colours.length / 2 : -1;
        return new IndexColorModel(bits, colours.length, colours, 0, false, transparent, DataBuffer.TYPE_BYTE);
    }

    /** Changes the settings, and returns the metadata to write. */
    private interface Encoding {
        IIOMetadata apply(ImageWriteParam settings, IIOMetadata metadata) throws IOException;

        Encoding PROGRESSIVE = (settings, metadata) -> {
            settings.setProgressiveMode(ImageWriteParam.MODE_DEFAULT);
            return null;
        };

        static Encoding compressed(String type) {
            return (settings, metadata) -> {
                settings.setCompressionMode(ImageWriteParam.MODE_EXPLICIT);
                settings.setCompressionType(type);
                return null;
            };
        }

        static Encoding subsampled(int across, int down) {
            return (settings, metadata) -> {
                Node tree = metadata.getAsTree(metadata.getNativeMetadataFormatName());
                Element luma = (Element) ((Element) tree).getElementsByTagName("componentSpec").item(0);
                luma.setAttribute("HsamplingFactor", String.valueOf(across));
                luma.setAttribute("VsamplingFactor", String.valueOf(down));
                metadata.setFromTree(metadata.getNativeMetadataFormatName(), tree);
                return metadata;
            };
        }

        static Encoding oriented(int orientation) {
            return (settings, metadata) -> {
                TIFFDirectory directory = TIFFDirectory.createFromMetadata(metadata);
                var tag = BaselineTIFFTagSet.getInstance().getTag(BaselineTIFFTagSet.TAG_ORIENTATION);
                directory.addTIFFField(new TIFFField(tag, orientation));
                return directory.getAsMetadata();
            };
        }
    }

    static byte[] encode(BufferedImage image, String format) throws IOException {
        return encode(image, format, (settings, metadata) -> null);
    }

    private static byte[] encode(BufferedImage image, String format, Encoding encoding) throws IOException {
        ImageWriter writer = ofJdk(ImageIO.getImageWritersByFormatName(format));
        ImageWriteParam settings = writer.getDefaultWriteParam();
        IIOMetadata metadata = writer.getDefaultImageMetadata(new ImageTypeSpecifier(image), settings);
        metadata = encoding.apply(settings, metadata);

        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ImageOutputStream out = new MemoryCacheImageOutputStream(bytes)) {
            writer.setOutput(out);
            writer.write(null, new IIOImage(image, null, metadata), settings);
        }
        return bytes.toByteArray();
    }

    /** DataVec's dependencies register readers and writers of their own. */
    static <T> T ofJdk(Iterator<T> codecs) {
        while (true) {
            T codec = codecs.next();
            if (codec.getClass().getName().startsWith("com.sun.imageio.")) return codec;
        }
    }

    /** A TIFF header, and a directory with one entry. */
    private static byte[] exif(int orientation) {
        ByteBuffer exif = ByteBuffer.allocate(26).put(ascii("MM\0*")).putInt(8).putShort((short) 1);
        exif.putShort((short) BaselineTIFFTagSet.TAG_ORIENTATION).putShort((short) 3).putInt(1);
        return exif.putShort((short) orientation).array();
    }

    private static byte[] jpegWithExif(byte[] jpeg, byte[] exif) {
        ByteBuffer segment = ByteBuffer.allocate(10 + exif.length);
        segment.putShort((short) 0xFFE1).putShort((short) (8 + exif.length)).put(ascii("Exif\0\0")).put(exif);
        return inserted(jpeg, 2, segment.array());
    }

    private static byte[] pngWithExif(byte[] png, byte[] exif) {
        ByteBuffer chunk = ByteBuffer.allocate(12 + exif.length).putInt(exif.length).put(ascii("eXIf")).put(exif);
        CRC32 checksum = new CRC32();
        checksum.update(chunk.array(), 4, 4 + exif.length);
        int afterHeader = 33;
        return inserted(png, afterHeader, chunk.putInt((int) checksum.getValue()).array());
    }

    private static byte[] inserted(byte[] file, int offset, byte[] piece) {
        ByteBuffer longer = ByteBuffer.allocate(file.length + piece.length);
        return longer.put(file, 0, offset).put(piece).put(file, offset, file.length - offset).array();
    }

    private static byte[] ascii(String text) {
        return text.getBytes(StandardCharsets.US_ASCII);
    }
}
// #end
