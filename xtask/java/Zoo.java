// #if 0.7.2..
import java.util.*;
import java.util.function.Supplier;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.*;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Small networks that between them have every layer, preprocessor and vertex that a release can build. */
final class Zoo {
    /** Stand for the batch size and the number of time steps in a shape. */
    static final int N = -1, T = -2;

    /** An input's shape; with a vocabulary, its values are indices, and with one of 2, many steps are all 0. */
    record Input(int vocabulary, int... shape) {
        static Input of(int... shape) {
            return new Input(0, shape);
        }

        INDArray sample(Random random, int batch, int steps) {
            int[] sides = Arrays.stream(shape).map(side -> side == N ? batch : side == T ? steps : side).toArray();
            if (vocabulary == 0) return Samples.random(random, sides);
            return Samples.of(random.ints(Samples.size(sides), 0, vocabulary).asDoubleStream().toArray(), 'c', sides);
        }
    }

    record Specimen(String name, Supplier<Model> builder, Input... inputs) {
        /** A new network's biases and statistics are 0 or 1, which would hide mistakes. */
        Model build() {
            Model model = builder.get();
            Random random = new Random(name.hashCode());
            if (model.numParams() == 0) return model;
            new TreeMap<>(model.paramTable()).forEach((key, values) -> {
                int[] shape = new int[values.rank()];
                Arrays.setAll(shape, axis -> (int) values.size(axis));
                INDArray fresh = Samples.random(random, shape);
                values.assign(key.endsWith("_var") ? fresh.addi(1.25) : fresh.muli(0.5));
            });
            return model;
        }

        INDArray[] sample(int batch, int steps) {
            Random random = new Random(31L * batch + steps);
            return Arrays.stream(inputs).map(input -> input.sample(random, batch, steps)).toArray(INDArray[]::new);
        }
    }

    final List<Specimen> specimens = new ArrayList<>();

    static List<Specimen> all() {
        Zoo zoo = new Zoo();
        // #if M1..M1.1
        ZooImages.addConvolution1D(zoo);
        // #else
        ZooFlat.add(zoo);
        ZooImages.add(zoo);
        ZooSequences.add(zoo);
        ZooGraphs.add(zoo);
        // #end
        return zoo.specimens;
    }

    static NeuralNetConfiguration.Builder defaults() {
        var builder = new NeuralNetConfiguration.Builder().seed(1).activation(Activation.TANH);
        // #if beta4..
        builder.dataType(org.nd4j.linalg.factory.Nd4j.defaultFloatingPointType());
        // #end
        return builder;
    }

    static MultiLayerNetwork chain(NeuralNetConfiguration.Builder defaults, InputType type, Map<Integer, InputPreProcessor> preprocessors, Layer... layers) {
        var list = defaults.list(layers);
        preprocessors.forEach(list::inputPreProcessor);
        if (type != null) list.setInputType(type);
        // #if ..0.9.1
        list.backprop(true).pretrain(false);
        // #end
        MultiLayerNetwork network = new MultiLayerNetwork(list.build());
        network.init();
        return network;
    }

    static ComputationGraph graph(ComputationGraphConfiguration.GraphBuilder builder) {
        ComputationGraph graph = new ComputationGraph(builder.build());
        graph.init();
        return graph;
    }

    /** With a type, DL4J fills in the sizes and the preprocessors; without one, the layers state them. */
    void add(String name, Input input, InputType type, Layer... layers) {
        addWith(name, input, type, Map.of(), layers);
    }

    void addWith(String name, Input input, InputType type, Map<Integer, InputPreProcessor> preprocessors, Layer... layers) {
        specimens.add(new Specimen(name, () -> chain(defaults(), type, preprocessors, layers), input));
    }

    void add(String name, ComputationGraphConfiguration.GraphBuilder builder, Input... inputs) {
        specimens.add(new Specimen(name, () -> graph(builder), inputs));
    }
}
// #end
