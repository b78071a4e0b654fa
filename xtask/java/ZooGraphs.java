// #if 0.7.2..
import org.deeplearning4j.nn.conf.ComputationGraphConfiguration.GraphBuilder;
import org.deeplearning4j.nn.conf.graph.*;
import org.deeplearning4j.nn.conf.graph.rnn.*;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.*;
import org.deeplearning4j.nn.conf.preprocessor.*;

/** Computation graphs, for their vertices and for the order of their parameters. */
final class ZooGraphs {
    private static GraphBuilder graph(String... inputs) {
        return Zoo.defaults().graphBuilder().addInputs(inputs);
    }

    private static DenseLayer dense(int from, int to) {
        return new DenseLayer.Builder().nIn(from).nOut(to).build();
    }

    private static OutputLayer output(int from) {
        OutputLayer layer = ZooFlat.output(2);
        layer.setNIn(from);
        return layer;
    }

    /** Two inputs and two outputs, with the vertices declared in no topological order. */
    static GraphBuilder branching(GraphBuilder builder) {
        return builder.addInputs("left", "right")
                .addLayer("out_b", output(3), "sum")
                .addLayer("deep", dense(3, 3), "from_left")
                .addLayer("from_right", dense(2, 3), "right")
                .addLayer("from_left", dense(4, 3), "left")
                .addVertex("sum", new ElementWiseVertex(ElementWiseVertex.Op.Add), "deep", "from_right")
                .addLayer("out_a", output(6), "from_left", "sum")
                .setOutputs("out_a", "out_b");
    }

    static void add(Zoo zoo) {
        Zoo.Input rows = Zoo.Input.of(Zoo.N, 4);
        zoo.add("graph", branching(Zoo.defaults().graphBuilder()), rows, Zoo.Input.of(Zoo.N, 2));

        // The consumers of `in` are numbered 15 and 16, which a Java hash set visits as 16, 15.
        GraphBuilder hashed = graph("in");
        for (int i = 1; i < 15; i++) hashed.addVertex("v" + i, new SubsetVertex(0, 1), i == 1 ? "a" : "v" + (i - 1));
        hashed.addLayer("a", dense(4, 2), "in").addLayer("b", dense(4, 3), "in").addLayer("out", output(5), "v14", "b");
        zoo.add("graph-hash-order", hashed.setOutputs("out"), rows);

        zoo.add("graph-sequences", graph("series", "rows")
                .addLayer("encoder", new GravesLSTM.Builder().nIn(3).nOut(2).build(), "series")
                .addVertex("last", new LastTimeStepVertex("series"), "encoder")
                .addVertex("both", new MergeVertex(), "last", "rows")
                .addVertex("repeated", new DuplicateToTimeSeriesVertex("series"), "both")
                .addLayer("out", new RnnOutputLayer.Builder().nIn(6).nOut(2).activation(org.nd4j.linalg.activations.Activation.SOFTMAX).build(), "repeated")
                .setOutputs("out"), Zoo.Input.of(Zoo.N, 3, Zoo.T), rows);
        // #if 0.9.1..
        zoo.add("graph-vertices", graph("in")
                .addLayer("a", dense(4, 3), "in").addLayer("b", dense(4, 3), "in")
                .addVertex("stack", new StackVertex(), "a", "b").addLayer("shared", dense(3, 3), "stack")
                .addVertex("first", new UnstackVertex(0, 2), "shared").addVertex("second", new UnstackVertex(1, 2), "shared")
                .addVertex("scale", new ScaleVertex(1.5), "first").addVertex("shift", new ShiftVertex(-0.25), "second")
                .addVertex("unit", new L2NormalizeVertex(new int[] {1}, 1e-8), "scale")
                .addVertex("distance", new L2Vertex(), "unit", "shift")
                .addVertex("difference", new ElementWiseVertex(ElementWiseVertex.Op.Subtract), "unit", "shift")
                .addVertex("product", new ElementWiseVertex(ElementWiseVertex.Op.Product), "a", "b")
                .addLayer("out", output(7), "distance", "difference", "product").setOutputs("out"), rows);
        zoo.add("graph-images", graph("in")
                .addVertex("image", new PreprocessorVertex(new FeedForwardToCnnPreProcessor(4, 5, 1)), "in")
                .addLayer("a", ZooImages.convolution(2).nIn(1).build(), "image").addLayer("b", ZooImages.convolution(1).nIn(1).build(), "image")
                .addVertex("both", new MergeVertex(), "a", "b").addVertex("cut", new PoolHelperVertex(), "both")
                .addLayer("out", output(12), new CnnToFeedForwardPreProcessor(2, 2, 3), "cut").setOutputs("out"), Zoo.Input.of(Zoo.N, 20));
        // #end
        // #if beta7..
        zoo.add("graph-attention", graph("queries", "memory")
                .addVertex("reversed", new ReverseTimeSeriesVertex(), "memory")
                .addVertex("attention", new AttentionVertex.Builder().nInQueries(2).nInKeys(3).nInValues(3).nOut(4).nHeads(2).projectInput(true).build(),
                        "queries", "memory", "reversed")
                .addLayer("out", ZooSequences.output(2), "attention").setOutputs("out")
                .setInputTypes(InputType.recurrent(2), InputType.recurrent(3)), Zoo.Input.of(Zoo.N, 2, 2), Zoo.Input.of(Zoo.N, 3, Zoo.T));
        zoo.add("graph-frozen-vertex", graph("in")
                .addVertex("attention", new FrozenVertex(new AttentionVertex.Builder().nInQueries(3).nInKeys(3).nInValues(3).nOut(2).nHeads(1).projectInput(true).build()), "in", "in", "in")
                .addVertex("flat", new ReshapeVertex(-1, 8), "attention")
                .addLayer("out", output(8), "flat").setOutputs("out"), Zoo.Input.of(Zoo.N, 3, 4));
        // #end
    }
}
// #end
