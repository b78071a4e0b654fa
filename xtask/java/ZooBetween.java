// #if beta7..
import java.util.*;
import org.deeplearning4j.nn.conf.*;
import org.deeplearning4j.nn.conf.graph.*;
import org.deeplearning4j.nn.conf.layers.*;
import org.deeplearning4j.nn.conf.layers.convolutional.Cropping2D;
import org.deeplearning4j.nn.conf.layers.misc.FrozenLayer;
import org.deeplearning4j.nn.conf.layers.recurrent.*;
import org.deeplearning4j.nn.conf.layers.util.MaskZeroLayer;
import org.deeplearning4j.nn.conf.preprocessor.*;
import org.nd4j.linalg.activations.Activation;
// #if beta7..M1.1
import org.deeplearning4j.nn.modelimport.keras.preprocessors.*;
// #else
import org.deeplearning4j.preprocessors.*;
// #end

/** Networks whose result depends on how their layers meet. Their axes are equally long, so that a mix-up gives numbers. */
final class ZooBetween {
    private static final Zoo.Input INDICES = new Zoo.Input(5, Zoo.N, 3), SERIES = Zoo.Input.of(Zoo.N, 3, 3), IMAGE = Zoo.Input.of(Zoo.N, 3, 3, 3);

    static List<Zoo.Specimen> all() {
        Zoo zoo = new Zoo();
        zoo.add("embedding-last-step", INDICES, null, new FrozenLayer(embedding(RNNFormat.NWC, Activation.TANH)), new LastTimeStep(lstm(RNNFormat.NCW)));
        zoo.add("embedding-bidirectional", INDICES, null, embedding(RNNFormat.NWC, Activation.TANH), new Bidirectional(lstm(RNNFormat.NCW)));
        // With workspaces, a graph throws where it would transpose.
        zoo.add("embedding-graph", Zoo.defaults().inferenceWorkspaceMode(WorkspaceMode.NONE).graphBuilder().addInputs("in").addLayer("words", embedding(RNNFormat.NWC, Activation.TANH), "in")
                .addLayer("out", lstm(RNNFormat.NCW), "words").setOutputs("out"), INDICES);
        zoo.add("embedding-softmax", INDICES, null, embedding(RNNFormat.NCW, Activation.SOFTMAX));
        zoo.add("convolution-1d-softmax", SERIES, null, new Convolution1DLayer.Builder(1).rnnDataFormat(RNNFormat.NWC).nIn(3).nOut(3).activation(Activation.SOFTMAX).build());
        zoo.add("image-formats", IMAGE, null, new Deconvolution2D.Builder(1, 1).nIn(3).nOut(3).build(), new Cropping2D.Builder(1, 0, 0, 1).dataFormat(CNN2DFormat.NHWC).build());
        zoo.add("hidden-format-of-mask", new Zoo.Input(2, Zoo.N, 3, 3), null, new MaskZeroLayer(new LastTimeStep(lstm(RNNFormat.NWC)), 0));
        zoo.add("distributed-convolution", IMAGE, null, new TimeDistributed(new Convolution1DLayer.Builder(2).nIn(3).nOut(2).build(), RNNFormat.NCW));
        zoo.addWith("keras-preprocessors", Zoo.Input.of(Zoo.N, 9), null,
                Map.of(0, new ReshapePreprocessor(new long[] {9}, new long[] {3, 3}, false, null), 1, new PermutePreprocessor(2, 1), 2, new KerasFlattenRnnPreprocessor(3, 3)),
                lstm(RNNFormat.NCW), lstm(RNNFormat.NCW), new DenseLayer.Builder().nIn(9).nOut(2).build());
        zoo.specimens.add(new Zoo.Specimen("without-minibatches", () -> Zoo.chain(Zoo.defaults().miniBatch(false), null,
                Map.of(0, new RnnToFeedForwardPreProcessor(), 1, new FeedForwardToRnnPreProcessor()), new DenseLayer.Builder().nIn(3).nOut(3).build(), lstm(RNNFormat.NCW)), SERIES));
        // #if M2..
        Subsampling1DLayer pooling = new Subsampling1DLayer.Builder(SubsamplingLayer.PoolingType.AVG, 2, 1).build();
        pooling.setCnn2dDataFormat(CNN2DFormat.NHWC);
        zoo.add("pooling-1d-last", SERIES, null, pooling);
        MergeVertex merge = new MergeVertex();
        merge.setMergeAxis(-1);
        zoo.add("merge-last-axis", Zoo.defaults().graphBuilder().addInputs("in").addLayer("a", lstm(RNNFormat.NCW), "in").addVertex("both", merge, "in", "a")
                .addLayer("out", new ActivationLayer(Activation.TANH), "both").setOutputs("out"), SERIES);
        // #end
        return zoo.specimens;
    }

    private static Layer embedding(RNNFormat format, Activation activation) {
        return new EmbeddingSequenceLayer.Builder().nIn(5).nOut(3).activation(activation).outputDataFormat(format).inferInputLength(true).build();
    }

    /** The network's defaults do not reach a layer within two wrappers. */
    private static LSTM lstm(RNNFormat format) {
        return new LSTM.Builder().nIn(3).nOut(3).dataFormat(format).activation(Activation.TANH)
                .weightInit(org.deeplearning4j.nn.weights.WeightInit.XAVIER).updater(new org.nd4j.linalg.learning.config.Sgd()).build();
    }
}
// #end
