// #if beta7..
import java.io.File;
import java.nio.file.Files;
import java.util.*;
import org.nd4j.autodiff.samediff.*;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.learning.config.Sgd;

/**
 * SameDiff graphs, with what DL4J computes from them.
 *
 * <p>The graph that runs is the one that was built and saved. 1.0.0-M2.1 cannot load some of its own
 * files, and loads others with other settings.
 */
final class SameDiffRuns {
    private static Map<String, Sketch.Cases> families() {
        Map<String, Sketch.Cases> families = new LinkedHashMap<>();
        families.put("arithmetic", SameDiffMath.arithmetic());
        families.put("logic", SameDiffMath.logic());
        families.put("functions", SameDiffMath.functions());
        families.put("activations", SameDiffMath.activations());
        families.put("reductions", SameDiffMath.reductions());
        families.put("products", SameDiffMath.products());
        families.put("shapes", SameDiffShapes.shapes());
        families.put("indexing", SameDiffShapes.indexing());
        families.put("imported", SameDiffShapes.imported());
        families.put("convolutions", SameDiffLayers.convolutions());
        families.put("poolings", SameDiffLayers.poolings());
        families.put("normalizations", SameDiffLayers.normalizations());
        families.put("attention", SameDiffLayers.attention());
        families.put("recurrent", SameDiffLayers.recurrent());
        return families;
    }

    /** For interop: a graph for each case, and a run of each file that {@code real.tsv} lists with its outputs. */
    static void writeEach(File folder) throws Exception {
        Samples.use("FLOAT");
        Report runs = new Report();
        for (var family : families().entrySet()) {
            for (var entry : family.getValue().entrySet()) {
                Sketch g = new Sketch();
                List<String> outputs = names(entry.getValue().apply(g));
                File file = new File(folder, family.getKey() + "-" + entry.getKey() + ".fb");
                g.sd.save(file, false);
                runs.with(file.getPath(), run(g.sd, g.inputs, outputs));
            }
        }
        Files.writeString(new File(folder, "built.json").toPath(), Report.json(runs));

        Report realRuns = new Report();
        for (String line : Files.readAllLines(new File(folder, "real.tsv").toPath())) {
            List<String> fields = List.of(line.split("\t"));
            realRuns.with(fields.get(0), runReal(new File(fields.get(0)), fields.subList(1, fields.size())));
        }
        Files.writeString(new File(folder, "real.json").toPath(), Report.json(realRuns));
    }

    /** For the fixtures: a graph for each family, and some whole networks. */
    static void writeFixtures(Fixtures fixtures) throws Exception {
        Samples.use("FLOAT");
        Map<String, Sketch.Cases> families = families();
        // #if ..beta7
        // It saves the other families as 1.0.0-M2.1 does.
        families.keySet().retainAll(List.of("reductions", "products", "shapes", "indexing"));
        // #end
        for (var family : families.entrySet()) {
            Sketch g = new Sketch();
            Report cases = new Report();
            List<String> outputs = new ArrayList<>();
            family.getValue().forEach((name, build) -> {
                List<String> results = names(build.apply(g));
                cases.with(name, results);
                outputs.addAll(results);
            });
            add(fixtures, family.getKey(), g, outputs, new Report().with("cases", cases));
        }
        add(fixtures, "classifier", classifier(), List.of("out"), new Report());
        add(fixtures, "masked-mean", maskedMean(), List.of("out"), new Report());
        add(fixtures, "loop", loop(), List.of("before"), new Report());
        // #if M2.1..
        add(fixtures, "beyond-dl4j", beyondDl4j(), List.of("before"), new Report());
        // #end
    }

    private static Sketch classifier() {
        Sketch g = new Sketch();
        SDVariable hidden = g.sd.nn.tanh("hidden", g.sd.nn.linear(g.x(6, 4), g.w(4, 5), g.w(5)));
        SDVariable logits = g.sd.nn.linear("logits", hidden, g.w(5, 3), g.w(3));
        g.sd.nn.softmax("out", logits);
        g.sd.loss.softmaxCrossEntropy("loss", g.sd.placeHolder("label", DataType.FLOAT, -1, 3), logits, null);
        return g;
    }

    /** Its mask comes first in the file, and last in a data set. */
    private static Sketch maskedMean() {
        Sketch g = new Sketch();
        SDVariable mask = g.mask(2, 4), steps = g.x(2, 3, 4);
        SDVariable out = g.sd.mmul("out", steps.mul(g.sd.expandDims(mask, 1)).mean(2), g.w(3, 2));
        g.sd.loss.meanSquaredError("loss", g.sd.placeHolder("label", DataType.FLOAT, -1, 2), out, null);
        var training = TrainingConfig.builder().updater(new Sgd()).dataSetLabelMapping("label");
        g.sd.setTrainingConfig(training.dataSetFeatureMapping(steps.name()).dataSetFeatureMaskMapping(mask.name()).build());
        return g;
    }

    private static Sketch loop() {
        Sketch g = new Sketch();
        SDVariable[] start = {g.sd.math.abs("before", g.x(3, 4))};
        g.sd.whileLoop(start, (sd, state) -> state[0].sum().lt(100), (sd, state) -> new SDVariable[] {state[0].mul(2)});
        return g;
    }

    // #if M2.1..
    /** DL4J saves these, but crashes on a negative stride, misplaces an ellipsis of other than one axis, and throws on inverted dropout. */
    private static Sketch beyondDl4j() {
        Sketch g = new Sketch();
        SDVariable before = g.sd.identity("before", g.x(3, 4));
        g.sd.stridedSlice("backwards", before, new long[] {0, 3}, new long[] {0, 0}, new long[] {-1, -2}, 0b01, 0b01, 0, 0, 0);
        g.sd.stridedSlice("ellipsis", g.sd.expandDims(before, 0), new long[] {0, 1}, new long[] {0, 3}, new long[] {1, 1}, 0, 0, 0b01, 0, 0);
        g.sd.nn.dropoutInverted("dropped", before, 0.5);
        return g;
    }
    // #end

    private static void add(Fixtures fixtures, String name, Sketch g, List<String> outputs, Report report) throws Exception {
        fixtures.add(name + ".fb", "samediff", report, file -> {
            g.sd.save(file, false);
            // Dropout gets a random name.
            Fixtures.pinIds(file);
            report.withAll(run(g.sd, g.inputs, outputs));
        });
    }

    private static Report runReal(File file, List<String> outputs) {
        try {
            SameDiff sd = SameDiff.fromFlatFile(file);
            Map<String, INDArray> inputs = new LinkedHashMap<>();
            for (SDVariable variable : sd.variables()) {
                if (variable.isPlaceHolder()) inputs.put(variable.name(), valueFor(variable));
            }
            return run(sd, inputs, outputs);
        } catch (Exception failure) {
            return new Report().with("error", failure.toString());
        }
    }

    private static INDArray valueFor(SDVariable placeholder) {
        if (placeholder.getArr() != null) return placeholder.getArr();
        int[] shape = Arrays.stream(placeholder.getShape()).mapToInt(side -> side < 0 ? 3 : (int) side).toArray();
        return Samples.random(new Random(1), shape).castTo(placeholder.dataType());
    }

    private static Report run(SameDiff sd, Map<String, INDArray> inputs, List<String> outputs) {
        Report given = new Report().tensor("", null), computed = new Report();
        inputs.forEach(given::tensor);
        Map<String, INDArray> results = sd.output(inputs, outputs);
        for (String name : outputs) computed.tensor(name, results.get(name));
        return new Report().with("inputs", given).with("computed", computed);
    }

    private static List<String> names(SDVariable[] variables) {
        return Arrays.stream(variables).map(SDVariable::name).toList();
    }
}
// #end
