import java.io.DataOutputStream;
import java.io.FileOutputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;

/** Fixtures of single arrays. */
final class GoldenArrays {
    /** One file for each element type, in which a record of each layout follows the last. */
    static void writeRecords(Fixtures fixtures) throws Exception {
        for (String type : Samples.TYPES) {
            Samples.use(type);
            Map<String, INDArray> layouts = layouts();
            Report report = new Report();
            layouts.forEach(report::tensor);
            fixtures.add(Report.typeName(layouts.get("c")) + ".bin", "nd4j", report, file -> {
                try (DataOutputStream out = new DataOutputStream(new FileOutputStream(file))) {
                    for (INDArray array : layouts.values()) Nd4j.write(array, out);
                }
            });
        }
    }

    private static Map<String, INDArray> layouts() {
        Map<String, INDArray> layouts = new LinkedHashMap<>();
        layouts.put("c", Samples.counting('c', 2, 3, 2));
        layouts.put("f", Samples.counting('f', 2, 3, 2));
        layouts.put("transposed", Samples.counting('c', 2, 3).transpose());
        layouts.put("permuted", Samples.counting('c', 2, 3, 2).permute(2, 0, 1));
        layouts.put("row", Samples.counting('c', 1, 3));
        layouts.put("column", Samples.counting('c', 3, 1));
        layouts.put("row-f", Samples.counting('f', 1, 3));
        layouts.put("ones-c", Samples.counting('c', 1, 1, 3));
        layouts.put("ones-f", Samples.counting('f', 1, 1, 3));
        layouts.put("one", Samples.counting('c', 1, 1));
        layouts.put("extremes", Samples.extremes());
        // #if 0.4-rc3.9..
        layouts.put("part", Samples.counting('f', 4, 3).get(NDArrayIndex.interval(1, 3), NDArrayIndex.all()));
        // #end
        // #if beta4..
        layouts.put("permuted-ones", Samples.counting('c', 2, 1, 3, 2).permute(2, 1, 0, 3));
        layouts.put("vector", Samples.counting('c', 3));
        layouts.put("scalar", Samples.counting('c'));
        layouts.put("empty", Samples.empty(2, 0, 3));
        // #end
        return layouts;
    }

    static void writeFormats(Fixtures fixtures) throws Exception {
        List<String> typed = new ArrayList<>(List.of("java"));
        List<String> framed = new ArrayList<>();
        // #if 0.9.1..
        typed.add("binary-serde");
        framed.addAll(List.of("base64", "aeron", "json-base64", "json-list"));
        // #end
        // #if 0.9.1..beta3
        typed.add("json-buffer");
        // #end
        // #if beta4..
        typed.add("json");
        framed.add("npy");
        // #end
        // #if beta7..beta7
        framed.addAll(List.of("kryo", "kryo-class"));
        // #end
        // #if ..0.9.1
        framed.add("csv");
        // #end
        // #if 0.4.0..0.9.1
        // Two decimals is all that these releases print.
        Samples.use("DOUBLE");
        add(fixtures, "thousands", "nd4j-text", Samples.of(new double[] {1234.5, -0.25, 1e6, 100, 200, 3}, 'c', 2, 3));
        // #else
        typed.add("nd4j-text");
        // #end

        for (String type : Samples.TYPES) {
            // #if beta7..beta7
            if (!List.of("FLOAT", "DOUBLE", "HALF", "LONG").contains(type)) continue;
            // #end
            Samples.use(type);
            for (String form : typed) {
                // DL4J writes an empty list for these.
                if (form.equals("json") && type.matches("BFLOAT16|UINT\\d+")) continue;
                add(fixtures, Report.typeName(Samples.extremes()), form, Samples.extremes());
            }
        }
        Samples.use("FLOAT");
        for (String form : framed) {
            add(fixtures, "float32", form, form.equals("json-list") ? Samples.extremes().reshape(1, 8) : Samples.extremes());
        }
        if (!typed.contains("nd4j-text")) typed.add("nd4j-text");
        for (String form : typed) {
            add(fixtures, "fortran", form, Samples.counting('f', 2, 3, 2));
            // #if beta4..
            add(fixtures, "scalar", form, Samples.counting('c'));
            add(fixtures, "one", form, Samples.counting('c', 1));
            if (form.equals("nd4j-text") || form.equals("json")) add(fixtures, "empty", form, Samples.empty(0, 3));
            // #end
        }
        add(fixtures, "column", "nd4j-text", Samples.counting('c', 3, 1));
        add(fixtures, "single", "nd4j-text", Samples.counting('c', 1, 1));
        // More than the 1,024 bytes at which a Java stream starts a new block.
        add(fixtures, "long", "java", Samples.counting('c', 3, 100));
        // #if 0.9.1..
        add(fixtures, "permuted", "binary-serde", Samples.counting('c', 2, 3, 2).permute(2, 0, 1));
        writeCompressed(fixtures);
        // #end
        // #if M2.1..
        Report empty = new Report().tensor("array", Samples.empty(0));
        fixtures.add("shapeless.nd4j", "nd4j", empty, file -> ArrayFormats.write("nd4j", Nd4j.empty(), file));
        // #end
        // #if ..0.4-rc3.8
        fixtures.add("complex.nd4j", "nd4j", new Report().with("refused", "complex"), file -> {
            try (DataOutputStream out = new DataOutputStream(new FileOutputStream(file))) {
                Nd4j.writeComplex(Nd4j.createComplex(Samples.counting('c', 2, 2)), out);
            }
        });
        // #end
    }

    // #if 0.9.1..
    private static void writeCompressed(Fixtures fixtures) throws Exception {
        List<String> codecs = new ArrayList<>(List.of("GZIP", "NOOP"));
        // #if ..beta3
        codecs.addAll(List.of("FLOAT16", "FLOAT8", "INT8", "UINT8", "INT16", "THRESHOLD"));
        // #end
        double[] values = {0, 0.3, -1.7, 2.5, 0.0004, 12.25, -0.05, 7};
        for (String type : List.of("FLOAT", "DOUBLE")) {
            Samples.use(type);
            for (String codec : type.equals("FLOAT") ? codecs : List.of("GZIP", codecs.get(codecs.size() / 4))) {
                INDArray original = Samples.of(values, 'f', 2, 4);
                INDArray packed = Nd4j.getCompressor().compress(original.dup('f'), codec);
                boolean exact = codec.equals("GZIP") || codec.equals("NOOP");
                Report report = new Report().tensor("array", exact ? original : Nd4j.getCompressor().decompress(packed));
                String name = codec.toLowerCase() + "-" + Report.typeName(original);
                fixtures.add(name + ".nd4j", "nd4j", report, file -> ArrayFormats.write("nd4j", packed, file));
                if (type.equals("FLOAT") && codec.matches("GZIP|NOOP|FLOAT16")) {
                    Report again = new Report().tensor("array", exact ? original : Nd4j.getCompressor().decompress(packed));
                    fixtures.add(name + ".binary-serde", "binary-serde", again, file -> ArrayFormats.write("binary-serde", packed, file));
                }
            }
        }
        Samples.use("FLOAT");
    }
    // #end

    private static void add(Fixtures fixtures, String name, String form, INDArray array) throws Exception {
        String format = form.replaceAll("^(json|kryo)-.*", "$1");
        fixtures.add(name + "." + form, format, new Report().tensor("array", array), file -> ArrayFormats.write(form, array, file));
    }
}
