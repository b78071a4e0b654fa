// #if beta7..
import java.io.File;
import java.nio.file.Files;
import java.util.*;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.*;
import org.deeplearning4j.nn.conf.graph.GraphVertex;
import org.deeplearning4j.nn.conf.graph.MergeVertex;
import org.deeplearning4j.nn.conf.graph.ScaleVertex;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.SubsamplingLayer;
import org.deeplearning4j.nn.conf.layers.misc.FrozenLayer;
import org.deeplearning4j.nn.conf.layers.wrapper.BaseWrapperLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.util.ModelSerializer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Composes small networks at random, for the faults that lie between layers.
 *
 * <p>A network grows by one piece at a time, and a piece stays if DL4J still runs the network. So
 * whatever DL4J accepts can turn up, whether or not it makes sense.
 */
final class Composer {
    private static final int NETWORKS = 300, MASKED_NETWORKS = 150;
    private static final int TRIES = 14, MOST_CELLS = 1500;
    /** Beyond this, the rounding of float32 alone comes near the tolerance. */
    private static final double LARGEST_VALUE = 6;

    /** An input, or a node's output. `isLast` says where its maker put the channels. */
    record Tensor(String name, int[] shape, boolean isLast, boolean isIndices) {}

    /** What one step adds: a layer with an optional preprocessor, or a vertex. */
    record Piece(Layer layer, InputPreProcessor preprocessor, GraphVertex vertex, List<Tensor> inputs, boolean isLast, boolean isInPlace) {}

    /** Builders change their layers, so a step keeps the seed from which its piece is made anew. */
    private record Step(long seed, List<Tensor> available, Tensor output) {}

    private final Random random;
    private final boolean isGraph, statesInputTypes, hasMinibatches;
    /** If not 0, every axis has this length, so that a mix-up of axes does not throw. */
    private final int side;
    private final List<Tensor> inputs = new ArrayList<>();
    private final List<Step> steps = new ArrayList<>();

    /** One for each input, or null. With masks, a piece stays only if DL4J runs the network with them. */
    private INDArray[] masks;
    private final boolean isMasked;

    private Composer(long seed, boolean isMasked) {
        this.isMasked = isMasked;
        random = new Random(seed * 0x9E3779B97F4A7C15L);
        isGraph = random.nextInt(5) < 2;
        statesInputTypes = random.nextInt(3) == 0;
        hasMinibatches = random.nextInt(25) > 0;
        side = random.nextInt(5) < 2 && !isMasked ? 3 + random.nextInt(2) : 0;
        int batch = side > 0 ? side : isMasked ? 2 : 1 + random.nextInt(2);
        int count = isGraph ? 1 + random.nextInt(2) : 1;
        for (int index = 0; index < count; index++) inputs.add(randomInput("in" + index, batch));
    }

    private Tensor randomInput(String name, int batch) {
        int[] ranks = isMasked ? new int[] {2, 3, 3, 3, 3, 3, 3, 4} : new int[] {2, 2, 3, 3, 3, 3, 4, 4, 4, 5};
        int rank = ranks[random.nextInt(ranks.length)];
        List<Integer> sides = new ArrayList<>(rank == 5 ? List.of(2, 3, 4, 5) : List.of(3, 4, 5, 6, 8));
        Collections.shuffle(sides, random);
        int[] shape = new int[rank];
        Arrays.setAll(shape, axis -> axis == 0 ? batch : side > 0 ? side : sides.get(axis - 1));
        boolean isIndices = rank == 2 && random.nextBoolean();
        if (isIndices && random.nextInt(5) == 0) shape[1] = 1;
        return new Tensor(name, shape, rank > 2 && random.nextBoolean(), isIndices);
    }

    /** Writes each network, its inputs, and `composed.json` with what DL4J computes once it has loaded the file. */
    static void write(File folder) throws Exception {
        start();
        Report all = new Report();
        int firstSeed = Integer.parseInt(Files.readString(new File(folder, "seed.txt").toPath()));
        for (int seed = firstSeed, written = 0; written < NETWORKS; seed++) {
            Report runs = new Composer(seed, false).compose(folder, "net" + seed);
            if (runs == null) continue;
            all.with("net" + seed, runs);
            written++;
        }
        Files.writeString(new File(folder, "composed.json").toPath(), Report.json(all));
    }

    /** Writes networks that take masks, with what they give for them, at their inner layers, and step by step. */
    static void writeMasked(Fixtures fixtures, int firstSeed) throws Exception {
        start();
        for (int seed = firstSeed, written = 0; written < MASKED_NETWORKS; seed++) {
            if (new Composer(seed, true).composeMasked(fixtures, "net" + seed + ".zip")) written++;
        }
    }

    /** Runs the models that another release composed and we converted, on the inputs beside them. */
    static void rerun(File folder) throws Exception {
        start();
        Report all = new Report();
        for (String file : new TreeSet<>(List.of(folder.list()))) {
            if (!file.endsWith(".zip")) continue;
            String name = file.replace(".zip", "");
            try {
                var data = Judge.multiDataSet(new File(folder, name + ".bin"));
                all.with(name, new Report().tensors("output", Networks.output(Networks.load(new File(folder, file)), data.getFeatures())));
            } catch (RuntimeException failure) {
                all.with(name, new Report().with("error", failure + ", from " + failure.getCause()));
            }
        }
        Files.writeString(new File(folder, "rerun.json").toPath(), Report.json(all));
    }

    static void start() {
        // The thread that frees arrays in 1.0.0-M2.1 frees some of them twice.
        System.setProperty("org.bytedeco.javacpp.nopointergc", "true");
        Samples.use("FLOAT");
    }

    /** Null if no network of two pieces came about, or if DL4J cannot run the file that it saved. */
    private Report compose(File folder, String name) throws Exception {
        INDArray[] data = inputs.stream().map(this::sample).toArray(INDArray[]::new);
        if (!grow(data)) return null;

        File file = new File(folder, name + ".zip");
        List<Report> runs = new ArrayList<>();
        try {
            ModelSerializer.writeModel(build(leaves()), file, false);
            runs.add(run(file, data));
            if (random.nextInt(3) == 0 && !inputs.get(0).isIndices()) runs.add(run(file, withNaN(data)));
        } catch (RuntimeException failure) {
            file.delete();
            return null;
        }
        new org.nd4j.linalg.dataset.MultiDataSet(data, data).save(new File(folder, name + ".bin"));
        return new Report().with("runs", runs);
    }

    private boolean grow(INDArray[] data) {
        int wanted = 2 + random.nextInt(isGraph ? 6 : 4);
        for (int attempt = 0; attempt < TRIES && steps.size() < wanted; attempt++) tryToGrow(data);
        return steps.size() >= 2;
    }

    private boolean composeMasked(Fixtures fixtures, String name) throws Exception {
        INDArray[] data = inputs.stream().map(this::sample).toArray(INDArray[]::new);
        masks = inputs.stream().map(this::mask).toArray(INDArray[]::new);
        if (!grow(data)) return false;

        File file = File.createTempFile("composed", ".zip");
        try {
            ModelSerializer.writeModel(build(leaves()), file, false);
            Report report = new Report().with("masked", List.of(Calls.masked(file, data, masks, null)));
            addIfConsistent(report, file, data);
            fixtures.add(name, "model", report, target -> Files.copy(file.toPath(), target.toPath()));
            return true;
        } catch (RuntimeException failure) {
            return false;
        } finally {
            file.delete();
        }
    }

    /** DL4J's other passes lack some of what {@code output} does between layers. They count where they agree with it. */
    private void addIfConsistent(Report report, File file, INDArray[] data) throws Exception {
        int[] timeAxes = inputs.stream().mapToInt(input -> input.isLast() ? 1 : 2).toArray();
        boolean hasSteps = inputs.stream().allMatch(input -> input.shape().length == 3 && input.shape()[input.isLast() ? 1 : 2] > 3);
        try {
            if (Calls.feedsForwardAsItOutputs(file, data, masks)) report.with("inner", Calls.layers(file, data, masks));
            if (hasSteps && Calls.stepsAsItOutputs(file, data)) report.with("steps", Calls.steps(file, data, timeAxes, false));
        } catch (RuntimeException refused) {
            // Such as a bidirectional layer, or one that needs more steps at once.
        }
    }

    private INDArray mask(Tensor input) {
        int[] s = input.shape();
        int[] shape = switch (s.length) {
            case 2 -> input.isIndices() ? s : new int[] {s[0], 1};
            case 3 -> new int[] {s[0], s[input.isLast() ? 1 : 2]};
            default -> new int[] {s[0], 1, s[input.isLast() ? 1 : 2], s[input.isLast() ? 2 : 3]};
        };
        return Calls.mask(random, Calls.Padding.values()[random.nextInt(3)], shape);
    }

    private static Report run(File file, INDArray[] data) throws Exception {
        INDArray[] outputs = Networks.output(Networks.load(file), data);
        return new Report().with("inputs", new Report().tensors("input", data)).with("outputs", new Report().tensors("output", outputs));
    }

    /** Some steps of a sequence are all 0, for the layers that mask those. */
    private INDArray sample(Tensor input) {
        INDArray values = new Zoo.Input(input.isIndices() ? Pieces.VOCABULARY : 0, input.shape()).sample(random, 0, 0);
        if (input.shape().length == 3) {
            int time = input.isLast() ? 1 : 2;
            values.slice(random.nextInt(input.shape()[0]), 0).slice(random.nextInt(input.shape()[time]), time - 1).assign(0);
        }
        return values;
    }

    private INDArray[] withNaN(INDArray[] data) {
        INDArray[] spoiled = data.clone();
        spoiled[0] = data[0].dup('c');
        spoiled[0].data().put(random.nextInt((int) data[0].length()), Float.NaN);
        return spoiled;
    }

    private void tryToGrow(INDArray[] data) {
        List<Tensor> available = new ArrayList<>(inputs);
        steps.forEach(step -> available.add(step.output()));
        long seed = random.nextLong();
        String name = "n" + steps.size();
        steps.add(new Step(seed, available, null));
        Tensor output = null;
        try {
            Model network = build(List.of(name));
            INDArray result = (isMasked ? Calls.output(network, data, masks, null) : Networks.output(network, data))[0];
            int[] shape = Arrays.stream(result.shape()).mapToInt(length -> (int) length).toArray();
            boolean isTame = result.length() > 0 && result.length() <= MOST_CELLS && Nd4j.math().abs(result).maxNumber().doubleValue() <= LARGEST_VALUE;
            boolean isSound = !isMasked || !poolsMergedMask(piece(seed, available));
            if (isTame && isSound && shape.length > 1) output = new Tensor(name, shape, piece(seed, available).isLast(), false);
        } catch (RuntimeException refused) {
            // The piece does not fit here.
        }
        steps.remove(steps.size() - 1);
        if (output != null) steps.add(new Step(seed, available, output));
    }

    /** A merge makes a mask of booleans, from which DL4J pools whatever its memory held. */
    private boolean poolsMergedMask(Piece piece) {
        Layer layer = piece.layer();
        if (layer instanceof FrozenLayer frozen) layer = frozen.getLayer();
        if (layer instanceof BaseWrapperLayer wrapper) layer = wrapper.getUnderlying();
        boolean hasKernel = layer instanceof ConvolutionLayer || layer instanceof SubsamplingLayer;
        return hasKernel && steps.stream().anyMatch(step -> piece(step.seed(), step.available()).vertex() instanceof MergeVertex);
    }

    private Piece piece(long seed, List<Tensor> available) {
        Pieces pieces = new Pieces(new Random(seed), side, !statesInputTypes, isMasked);
        return isGraph ? pieces.forGraph(available) : pieces.layerFor(available.get(available.size() - 1));
    }

    /** The nodes that no other takes. */
    private List<String> leaves() {
        List<String> names = new ArrayList<>();
        for (Step step : steps) {
            piece(step.seed(), step.available()).inputs().forEach(input -> names.remove(input.name()));
            names.add(step.output().name());
        }
        return names;
    }

    private Model build(List<String> outputs) {
        // With workspaces, some networks read memory that has been freed.
        var defaults = Zoo.defaults().inferenceWorkspaceMode(WorkspaceMode.NONE).miniBatch(hasMinibatches);
        List<Piece> pieces = steps.stream().map(step -> piece(step.seed(), step.available())).toList();
        return new Zoo.Specimen("composed", () -> isGraph ? graph(defaults, pieces, outputs) : chain(defaults, pieces)).build();
    }

    private Model chain(NeuralNetConfiguration.Builder defaults, List<Piece> pieces) {
        var list = defaults.list();
        for (int index = 0; index < pieces.size(); index++) {
            list.layer(index, pieces.get(index).layer());
            if (pieces.get(index).preprocessor() != null) list.inputPreProcessor(index, pieces.get(index).preprocessor());
        }
        if (statesInputTypes) list.setInputType(Pieces.typeOf(inputs.get(0)));
        list.validateOutputLayerConfig(false);
        MultiLayerNetwork network = new MultiLayerNetwork(list.build());
        network.init();
        return network;
    }

    private Model graph(NeuralNetConfiguration.Builder defaults, List<Piece> pieces, List<String> outputs) {
        var graph = defaults.graphBuilder().allowDisconnected(true).validateOutputLayerConfig(false);
        inputs.forEach(input -> graph.addInputs(input.name()));
        for (int index = 0; index < pieces.size(); index++) {
            Piece piece = pieces.get(index);
            String[] sources = piece.inputs().stream().map(Tensor::name).toArray(String[]::new);
            // Without workspaces these write over their input, which another node may share.
            if (piece.isInPlace()) {
                graph.addVertex("copy" + index, new ScaleVertex(1), sources);
                sources = new String[] {"copy" + index};
            }
            if (piece.vertex() != null) graph.addVertex("n" + index, piece.vertex(), sources);
            else graph.addLayer("n" + index, piece.layer(), piece.preprocessor(), sources);
        }
        if (statesInputTypes) graph.setInputTypes(inputs.stream().map(Pieces::typeOf).toArray(InputType[]::new));
        return Zoo.graph(graph.setOutputs(outputs.toArray(String[]::new)));
    }
}
// #end
