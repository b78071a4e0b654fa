// #if 0.9.1..
import static java.util.Map.of;

import java.util.*;
import org.deeplearning4j.nn.conf.*;
import org.deeplearning4j.nn.conf.graph.*;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.*;
import org.deeplearning4j.nn.conf.preprocessor.*;
import org.nd4j.linalg.activations.*;
import org.nd4j.linalg.activations.impl.*;
// #if beta7..
import org.deeplearning4j.nn.conf.layers.convolutional.*;
import org.deeplearning4j.nn.conf.layers.recurrent.*;
import org.deeplearning4j.nn.conf.layers.util.MaskZeroLayer;
import org.deeplearning4j.nn.weights.WeightInit;
import org.nd4j.linalg.learning.config.Sgd;
// #end

/** Settings that change what a layer computes but not how it is stored, so they need not be fixtures. */
final class ZooVariants {
    private static final int N = Zoo.N, T = Zoo.T;
    private static final Zoo.Input ROWS = Zoo.Input.of(N, 4), SERIES = Zoo.Input.of(N, 2, T), IMAGE = Zoo.Input.of(N, 2, T, 7);
    private static final ConvolutionMode SAME = ConvolutionMode.Same;

    static List<Zoo.Specimen> all() {
        Zoo zoo = new Zoo();
        addActivations(zoo);
        addWindows(zoo);
        addSequences(zoo);
        // #if M2.1..
        addChannelsLast(zoo);
        addMasks(zoo);
        addOthers(zoo);
        // #end
        // #if beta7..beta7
        addMasks(zoo);
        // #end
        return zoo.specimens;
    }

    private static void addActivations(Zoo zoo) {
        Map<String, IActivation> all = new TreeMap<>();
        for (Activation activation : Activation.values()) all.put(activation.name().toLowerCase(), activation.getActivationFunction());
        all.putAll(of("leaky", new ActivationLReLU(0.3), "elu-half", new ActivationELU(0.5)));
        // #if beta7..
        all.putAll(of("relu-set", new ActivationReLU(2.0, 0.5, 0.1), "relu-capped", new ActivationReLU(2.0, null, null), "relu-sloped", new ActivationReLU(null, null, 0.2),
                "relu-raised", new ActivationReLU(null, 0.5, null), "gelu-precise", new ActivationGELU(true)));
        // #end
        all.forEach((name, activation) -> zoo.add("activation-" + name, Zoo.defaults().graphBuilder().addInputs("in")
                .addVertex("wide", new ScaleVertex(name.equals("cube") ? 2 : 7), "in")
                .addLayer("out", new DenseLayer.Builder().nIn(4).nOut(9).activation(activation).build(), "wide").setOutputs("out"), ROWS));
    }

    private static ConvolutionLayer.Builder convolution(int... kernel) {
        return new ConvolutionLayer.Builder(kernel).nIn(2).nOut(2);
    }

    /** The images vary in height, so that Same mode has to pad by a size that is known only at run time. */
    private static void addWindows(Zoo zoo) {
        zoo.add("convolution-same-strided", IMAGE, null, convolution(4, 3).stride(3, 2).convolutionMode(SAME).build());
        zoo.add("convolution-same-sparse", IMAGE, null, convolution(1, 1).stride(2, 2).convolutionMode(SAME).build());
        zoo.add("convolution-padded-beyond", IMAGE, null, convolution(1, 2).padding(2, 2).build());
        for (String type : List.of("MAX", "AVG", "PNORM")) {
            zoo.add("pooling-same-" + type, IMAGE, null, convolution(1, 1).build(), ZooImages.pooling(type).pnorm(3).kernelSize(3, 2).stride(2, 2).convolutionMode(SAME).build());
            zoo.add("pooling-padded-" + type, IMAGE, null, convolution(1, 1).build(), ZooImages.pooling(type).pnorm(2).kernelSize(3, 3).padding(1, 2).build());
        }
        for (PoolingType type : List.of(PoolingType.MAX, PoolingType.AVG, PoolingType.SUM, PoolingType.PNORM)) {
            zoo.add("global-" + type, IMAGE, null, convolution(2, 2).build(), new GlobalPoolingLayer.Builder(type).pnorm(3).build());
        }
        // #if beta3..
        zoo.add("convolution-dilated", IMAGE, null, convolution(2, 3).dilation(3, 2).padding(1, 0).build());
        zoo.add("convolution-same-dilated", IMAGE, null, convolution(3, 2).dilation(2, 3).stride(2, 1).convolutionMode(SAME).build());
        zoo.add("global-uncollapsed", IMAGE, null, convolution(2, 2).build(), new GlobalPoolingLayer.Builder(PoolingType.AVG).collapseDimensions(false).build());
        zoo.add("separable-same", IMAGE, null, new SeparableConvolution2D.Builder(3, 2).depthMultiplier(3).nIn(2).nOut(3).stride(2, 2).convolutionMode(SAME).build());
        // #end
    }

    private static void addSequences(Zoo zoo) {
        zoo.add("lstm-activations", SERIES, null, new LSTM.Builder().nIn(2).nOut(3).activation(Activation.SOFTSIGN).gateActivationFunction(Activation.HARDSIGMOID).build());
        zoo.add("graves-activations", SERIES, null, new GravesLSTM.Builder().nIn(2).nOut(3).activation(Activation.RELU).build());
        zoo.add("graves-bidirectional-activations", SERIES, null, new GravesBidirectionalLSTM.Builder().nIn(2).nOut(3).activation(Activation.SOFTSIGN).build());
        zoo.add("convolution-1d-strided", SERIES, null, new Convolution1DLayer.Builder(3, 2, 1).nIn(2).nOut(3).build(),
                new Subsampling1DLayer.Builder(SubsamplingLayer.PoolingType.MAX, 2, 1).build());
        // #if beta7..
        zoo.add("simple-rnn-relu", SERIES, null, new SimpleRnn.Builder().nIn(2).nOut(3).activation(Activation.RELU).build());
        for (Bidirectional.Mode mode : Bidirectional.Mode.values()) {
            zoo.add("bidirectional-" + mode, SERIES, null, new Bidirectional(mode, new SimpleRnn.Builder().nIn(2).nOut(3).build()));
        }
        zoo.add("last-of-bidirectional", SERIES, null, new LastTimeStep(new Bidirectional(lstm())));
        zoo.add("bidirectional-of-last", SERIES, null, new Bidirectional(new LastTimeStep(lstm())));
        zoo.add("convolution-1d-causal", SERIES, null, new Convolution1DLayer.Builder(3, 2).dilation(2).convolutionMode(ConvolutionMode.Causal).nIn(2).nOut(3).build());
        // #end
    }

    // #if beta7..
    /** Defaults do not reach a layer within two wrappers. */
    private static LSTM lstm() {
        return new LSTM.Builder().nIn(2).nOut(3).activation(Activation.TANH).weightInit(WeightInit.XAVIER).updater(new Sgd()).build();
    }

    private static void addMasks(Zoo zoo) {
        Zoo.Input gaps = new Zoo.Input(2, N, 2, T);
        zoo.add("masked-lstm", gaps, null, new MaskZeroLayer(lstm(), 0));
        zoo.add("masked-graves", gaps, null, new MaskZeroLayer(new GravesLSTM.Builder().nIn(2).nOut(3).build(), 1));
        zoo.add("masked-simple-rnn", gaps, null, new MaskZeroLayer(new SimpleRnn.Builder().nIn(2).nOut(3).build(), 0));
        zoo.add("masked-bidirectional", gaps, null, new MaskZeroLayer(new Bidirectional(lstm()), 0));
        zoo.add("masked-last", gaps, null, new MaskZeroLayer(new LastTimeStep(lstm()), 1));
        zoo.add("last-of-masked", gaps, null, new LastTimeStep(new MaskZeroLayer(lstm(), 1)));
    }
    // #end

    // #if M2.1..
    private static void addChannelsLast(Zoo zoo) {
        CNN2DFormat last = CNN2DFormat.NHWC;
        Zoo.Input image = Zoo.Input.of(N, T, 6, 2), series = Zoo.Input.of(N, T, 2), volume = Zoo.Input.of(N, 3, T, 4, 2);
        DepthwiseConvolution2D depthwise = new DepthwiseConvolution2D.Builder(2, 3).depthMultiplier(2).nIn(2).dataFormat(last).build();
        depthwise.setNOut(4);
        zoo.add("last-depthwise", image, null, depthwise);
        zoo.add("last-separable", image, null, new SeparableConvolution2D.Builder(2, 3).depthMultiplier(2).nIn(2).nOut(3).dataFormat(last).build());
        zoo.add("last-deconvolution", image, null, new Deconvolution2D.Builder(2, 3).stride(2, 1).nIn(2).nOut(3).dataFormat(last).build());
        zoo.add("last-resizing", image, null, convolution(1, 1).dataFormat(last).build(), new ZeroPaddingLayer.Builder(1, 0, 2, 1).dataFormat(last).build(),
                new Upsampling2D.Builder().size(2).dataFormat(last).build(), new Cropping2D.Builder(1, 1, 0, 2).dataFormat(last).build(),
                new SpaceToDepthLayer.Builder().blocks(2).dataFormat(last).build(), new LocalResponseNormalization.Builder().n(4).alpha(0.3).dataFormat(last).build());
        zoo.add("last-global", image, InputType.convolutional(5, 6, 2, last), convolution(2, 2).dataFormat(last).build(), new GlobalPoolingLayer.Builder(PoolingType.MAX).build());
        var volumeLast = Convolution3D.DataFormat.NDHWC;
        zoo.add("last-volume", volume, null, new Convolution3D.Builder(2, 2, 3).dataFormat(volumeLast).convolutionMode(SAME).nIn(2).nOut(3).build(),
                new Subsampling3DLayer.Builder(PoolingType.AVG).dataFormat(volumeLast).kernelSize(2, 2, 2).stride(2, 2, 2).convolutionMode(SAME).build());
        zoo.add("last-convolution-1d", series, null, new Convolution1DLayer.Builder(3).rnnDataFormat(RNNFormat.NWC).nIn(2).nOut(3).build());
        zoo.add("last-bidirectional", series, null, new Bidirectional(new LSTM.Builder().nIn(2).nOut(3).dataFormat(RNNFormat.NWC).build()));
        zoo.add("last-last-step", series, null, new LastTimeStep(new SimpleRnn.Builder().nIn(2).nOut(3).dataFormat(RNNFormat.NWC).build()));
        zoo.add("last-embedding", new Zoo.Input(5, N, T), null,
                new EmbeddingSequenceLayer.Builder().nIn(5).nOut(2).hasBias(true).outputDataFormat(RNNFormat.NWC).inferInputLength(true).build(), lstm());
    }

    private static void addOthers(Zoo zoo) {
        for (String type : List.of("MAX", "AVG", "PNORM")) {
            zoo.add("pooling-dilated-" + type, IMAGE, null, convolution(1, 1).build(), ZooImages.pooling(type).pnorm(2).dilation(2, 3).convolutionMode(SAME).build());
        }
        zoo.add("pooling-counted", IMAGE, null, convolution(1, 1).build(), ZooImages.pooling("AVG").avgPoolIncludePadInDivisor(true).convolutionMode(SAME).build());
        zoo.add("pooling-sparse", IMAGE, null, convolution(1, 1).build(), ZooImages.pooling("MAX").kernelSize(1, 1).stride(4, 2).convolutionMode(SAME).build());
        zoo.add("deconvolution-same", IMAGE, null, new Deconvolution2D.Builder(3, 1).stride(2, 3).convolutionMode(SAME).nIn(2).nOut(3).build());
        zoo.add("deconvolution-dilated", IMAGE, null, new Deconvolution2D.Builder(2, 3).stride(2, 1).dilation(2, 2).padding(1, 0).nIn(2).nOut(3).build());
        zoo.add("softmax-of-images", IMAGE, null, convolution(2, 2).activation(Activation.SOFTMAX).build());
        zoo.add("batch-norm-half-locked", ROWS, InputType.feedForward(4), new BatchNormalization.Builder(2, 0, true).build());
        zoo.add("locally-connected-leaky", Zoo.Input.of(N, 2, 5), InputType.recurrent(2, 5),
                new LocallyConnected1D.Builder().kernelSize(2).stride(2).convolutionMode(ConvolutionMode.Truncate).nIn(2).nOut(3).activation(Activation.LEAKYRELU).build());
        zoo.add("recurrent-attention-plain", Zoo.Input.of(N, 3, 4), InputType.recurrent(3, 4),
                new RecurrentAttentionLayer.Builder().nIn(3).nOut(3).nHeads(1).projectInput(false).hasBias(false).build());
        zoo.addWith("composed", Zoo.Input.of(N, 12), null,
                of(0, new ComposableInputPreProcessor(new FeedForwardToCnnPreProcessor(2, 3, 2), new CnnToFeedForwardPreProcessor(2, 3, 2))),
                new DenseLayer.Builder().nIn(12).nOut(2).build());
        zoo.addWith("flat-volume", Zoo.Input.of(N, 24), null, of(0, new FeedForwardToCnn3DPreProcessor(2, 2, 3, 2, true)),
                new Convolution3D.Builder(2, 1, 2).dataFormat(Convolution3D.DataFormat.NCDHW).nIn(2).nOut(3).build());
        zoo.add("graph-combinations", Zoo.defaults().graphBuilder().addInputs("a", "b")
                .addLayer("c", new DenseLayer.Builder().nIn(4).nOut(4).build(), "a").addLayer("d", new DenseLayer.Builder().nIn(4).nOut(4).build(), "b")
                .addVertex("mean", new ElementWiseVertex(ElementWiseVertex.Op.Average), "b", "c", "d")
                .addVertex("max", new ElementWiseVertex(ElementWiseVertex.Op.Max), "mean", "c", "a")
                .addVertex("columns", new ReshapeVertex('f', new int[] {-1, 2, 2}, null), "max")
                .addLayer("out", new ActivationLayer(Activation.TANH), "mean")
                .addVertex("unit", new L2NormalizeVertex(), "columns").setOutputs("unit", "out"), ROWS, ROWS);
    }
    // #end
}
// #end
