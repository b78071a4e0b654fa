// #if beta7..
import java.util.*;
import java.util.function.Supplier;
import org.deeplearning4j.nn.conf.*;
import org.deeplearning4j.nn.conf.graph.*;
import org.deeplearning4j.nn.conf.graph.rnn.*;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.*;
import org.deeplearning4j.nn.conf.layers.convolutional.*;
import org.deeplearning4j.nn.conf.layers.misc.*;
import org.deeplearning4j.nn.conf.layers.recurrent.*;
import org.deeplearning4j.nn.conf.layers.util.*;
import org.deeplearning4j.nn.conf.preprocessor.*;
import org.deeplearning4j.nn.weights.WeightInitXavier;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.learning.config.Sgd;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;
// #if beta7..M1.1
import org.deeplearning4j.nn.modelimport.keras.preprocessors.*;
// #else
import org.deeplearning4j.preprocessors.*;
// #end

/** Random layers, wrappers, preprocessors and vertices that may fit a tensor, for the {@link Composer}. */
final class Pieces {
    static final int VOCABULARY = 6;

    private final Random random;
    private final int side;
    /** If not, DL4J's builder adds the preprocessors. */
    private final boolean addsPreprocessors;
    /** With masks, each layer is told the format of its data, and a dropout layer writes over its input. */
    private final boolean isMasked;

    /** What the layer gets, after its preprocessor. */
    private int[] shape;
    /** The format that the layer is told, which is now and then not the data's. */
    private boolean isLast;
    private int channels;

    Pieces(Random random, int side, boolean addsPreprocessors, boolean isMasked) {
        this.random = random;
        this.side = side;
        this.addsPreprocessors = addsPreprocessors;
        this.isMasked = isMasked;
    }

    static InputType typeOf(Composer.Tensor tensor) {
        int[] s = tensor.shape();
        boolean isLast = tensor.isLast();
        return switch (s.length) {
            case 2 -> InputType.feedForward(s[1]);
            case 3 -> isLast ? InputType.recurrent(s[2], s[1], RNNFormat.NWC) : InputType.recurrent(s[1], s[2], RNNFormat.NCW);
            case 4 -> isLast ? InputType.convolutional(s[1], s[2], s[3], CNN2DFormat.NHWC) : InputType.convolutional(s[2], s[3], s[1]);
            default -> isLast
                    ? InputType.convolutional3D(Convolution3D.DataFormat.NDHWC, s[1], s[2], s[3], s[4])
                    : InputType.convolutional3D(Convolution3D.DataFormat.NCDHW, s[2], s[3], s[4], s[1]);
        };
    }

    Composer.Piece forGraph(List<Composer.Tensor> available) {
        Composer.Tensor first = oneIn(3) ? pick(available) : available.get(available.size() - 1);
        if (first.isIndices() || random.nextInt(5) < 3) return layerFor(first);

        shape = first.shape();
        isLast = first.isLast();
        List<Composer.Tensor> inputs = new ArrayList<>(List.of(first));
        if (random.nextBoolean()) return new Composer.Piece(null, null, unaryVertex(available.get(0).name()), inputs, isLast, false);
        var partners = available.stream().filter(tensor -> tensor.shape().length == shape.length || oneIn(8)).toList();
        for (int more = between(1, 2); more > 0; more--) inputs.add(pick(partners));
        return new Composer.Piece(null, null, joiningVertex(inputs), inputs, isLast, false);
    }

    Composer.Piece layerFor(Composer.Tensor input) {
        shape = input.shape();
        isLast = input.isLast();
        InputPreProcessor preprocessor = addsPreprocessors && !input.isIndices() && oneIn(4) ? preprocessor() : null;
        int rank = !addsPreprocessors && oneIn(4) ? between(2, 4) : shape.length;

        // A layer of the other format is sized for the data as they lie, or for them once transposed.
        boolean isSizedAsLast = isLast;
        if (!isMasked && oneIn(4)) {
            isLast = !isLast;
            isSizedAsLast = random.nextBoolean();
        }
        channels = shape[isSizedAsLast ? shape.length - 1 : 1];

        Layer layer = input.isIndices() ? embedding() : oneIn(7) ? forAnyRank() : switch (rank) {
            case 2 -> forRows();
            case 3 -> forSequences();
            case 4 -> forImages();
            default -> forVolumes();
        };
        boolean isInPlace = layer instanceof ActivationLayer || layer instanceof PReLULayer || isMasked && layer instanceof DropoutLayer;
        if (oneIn(10)) layer = random.nextBoolean() ? new FrozenLayer(layer) : new FrozenLayerWithBackprop(layer);
        return new Composer.Piece(layer, preprocessor, null, List.of(input), isLast, isInPlace);
    }

    private InputPreProcessor preprocessor() {
        int[] s = shape;
        int cells = Samples.size(s) / s[0];
        if (oneIn(6) && s.length > 2) {
            shape = s.clone();
            shape[1] = s[2];
            shape[2] = s[1];
            isLast = !isLast;
            return new PermutePreprocessor(s.length == 3 ? new int[] {2, 1} : new int[] {2, 1, 3});
        }
        if (oneIn(6)) {
            shape = s.length == 2 ? new int[] {s[0], 1, cells} : new int[] {s[0], cells / s[1], s[1]};
            long[] from = Arrays.stream(s).skip(1).asLongStream().toArray();
            return new ReshapePreprocessor(from, new long[] {shape[1], shape[2]}, false, null);
        }
        int count = s[isLast ? s.length - 1 : 1];
        int length = s[isLast ? 1 : s.length - 1];
        switch (s.length) {
            case 2 -> {
                isLast = random.nextBoolean();
                if (random.nextBoolean()) {
                    shape = isLast ? new int[] {s[0], 1, cells} : new int[] {s[0], cells, 1};
                    return new FeedForwardToRnnPreProcessor(sequenceFormat());
                }
                int height = cells % 2 == 0 ? 2 : 1;
                shape = new int[] {s[0], 1, height, cells / height};
                isLast = false;
                return new FeedForwardToCnnPreProcessor(height, cells / height, 1);
            }
            case 3 -> {
                RNNFormat format = sequenceFormat();
                shape = new int[] {s[0] * length, count};
                if (oneIn(5)) {
                    shape = new int[] {s[0], cells};
                    return new KerasFlattenRnnPreprocessor(s[1], s[2]);
                }
                if (!oneIn(3)) return new RnnToFeedForwardPreProcessor(format);
                shape = new int[] {s[0] * length, 1, count, 1};
                isLast = false;
                return new RnnToCnnPreProcessor(count, 1, 1, format);
            }
            case 4 -> {
                if (oneIn(3)) {
                    shape = isLast ? new int[] {s[0], 1, cells} : new int[] {s[0], cells, 1};
                    return new CnnToRnnPreProcessor(s[2], s[3], s[1], sequenceFormat());
                }
                shape = new int[] {s[0], cells};
                return isLast ? new CnnToFeedForwardPreProcessor(s[1], s[2], s[3], CNN2DFormat.NHWC) : new CnnToFeedForwardPreProcessor(s[2], s[3], s[1]);
            }
            default -> {
                shape = new int[] {s[0], cells};
                return isLast ? new Cnn3DToFeedForwardPreProcessor(s[1], s[2], s[3], s[4], false) : new Cnn3DToFeedForwardPreProcessor(s[2], s[3], s[4], s[1], true);
            }
        }
    }

    private Layer embedding() {
        channels = VOCABULARY;
        if (shape[1] == 1) return sized(new EmbeddingLayer.Builder().hasBias(random.nextBoolean()).build());
        isLast = random.nextBoolean();
        return sized(new EmbeddingSequenceLayer.Builder().hasBias(random.nextBoolean()).outputDataFormat(sequenceFormat()).inferInputLength(true).build());
    }

    private Layer forAnyRank() {
        return any(
                () -> new ActivationLayer(activation()),
                () -> new DropoutLayer(0.5),
                () -> new PReLULayer.Builder().inputShape(Arrays.stream(shape).skip(1).asLongStream().toArray()).sharedAxes(oneIn(3) ? new long[] {1} : null).build(),
                this::batchNorm,
                this::batchNorm,
                this::globalPooling,
                this::globalPooling);
    }

    private Layer batchNorm() {
        var builder = new BatchNormalization.Builder().dataFormat(imageFormat()).useLogStd(random.nextBoolean()).lockGammaBeta(oneIn(5));
        return builder.nIn(channels).nOut(channels).build();
    }

    private Layer globalPooling() {
        var builder = new GlobalPoolingLayer.Builder(pick(List.of(PoolingType.values()))).pnorm(between(1, 3)).collapseDimensions(!oneIn(4));
        if (isLast && random.nextBoolean()) builder.poolingDimensions(java.util.stream.IntStream.range(1, shape.length - 1).toArray());
        return builder.build();
    }

    private Layer forRows() {
        channels = shape[1];
        return any(
                this::dense,
                this::dense,
                () -> sized(new OutputLayer.Builder(LossFunction.MSE).hasBias(!oneIn(4)).build()),
                () -> sized(new AutoEncoder.Builder().build()),
                () -> new ElementWiseMultiplicationLayer.Builder().nIn(channels).nOut(channels).activation(activation()).build(),
                () -> new LossLayer.Builder(LossFunction.MSE).activation(activation()).build(),
                () -> {
                    isLast = random.nextBoolean();
                    RepeatVector layer = new RepeatVector.Builder<>().repetitionFactor(size()).dataFormat(sequenceFormat()).build();
                    layer.setNIn(channels);
                    layer.setNOut(channels);
                    return layer;
                });
    }

    private Layer dense() {
        return sized(new DenseLayer.Builder().hasBias(!oneIn(4)).build());
    }

    private Layer forSequences() {
        return any(
                this::wrappedRecurrent,
                this::wrappedRecurrent,
                this::wrappedRecurrent,
                this::wrappedRecurrent,
                this::convolution1D,
                this::convolution1D,
                () -> {
                    var builder = new Subsampling1DLayer.Builder(pick(List.of(SubsamplingLayer.PoolingType.MAX, SubsamplingLayer.PoolingType.AVG)), taps(), stride());
                    Subsampling1DLayer layer = builder.padding(padding()).convolutionMode(mode()).build();
                    layer.setCnn2dDataFormat(imageFormat());
                    return layer;
                },
                () -> any(() -> new ZeroPadding1DLayer(padding(), 1), () -> new Cropping1D(padding(), 1), () -> new Upsampling1D.Builder(2).build(), MaskLayer::new),
                () -> new TimeDistributed(dense(), sequenceFormat()),
                () -> sized(new RnnOutputLayer.Builder(LossFunction.MSE).dataFormat(sequenceFormat()).build()),
                () -> new RnnLossLayer.Builder(LossFunction.MSE).activation(activation()).dataFormat(sequenceFormat()).build(),
                this::onSameDiff);
    }

    private Layer convolution1D() {
        int taps = taps(), dilation = dilation();
        // A kernel that is longer than the sequence crashes the JVM.
        boolean surelyFits = shape.length == 3 && (taps - 1) * dilation < Math.min(shape[1], shape[2]);
        ConvolutionMode mode = oneIn(4) ? ConvolutionMode.Causal : surelyFits ? mode() : ConvolutionMode.Same;
        var builder = new Convolution1DLayer.Builder(taps, stride(), padding()).rnnDataFormat(sequenceFormat()).hasBias(!oneIn(4));
        return sized(builder.dilation(dilation).convolutionMode(mode).build());
    }

    private Layer onSameDiff() {
        isLast = false;
        Layer layer = any(
                () -> new SelfAttentionLayer.Builder().nIn(shape[1]).nOut(size()).nHeads(between(1, 2)).headSize(2).projectInput(true).build(),
                () -> new SelfAttentionLayer.Builder().nIn(shape[1]).nOut(shape[1]).nHeads(1).projectInput(false).build(),
                () -> new LocallyConnected1D.Builder().kernelSize(taps()).stride(stride()).convolutionMode(mode()).nIn(shape[1]).nOut(size()).activation(Activation.TANH).build());
        layer.setNIn(InputType.recurrent(shape[1], shape[2]), true);
        if (layer instanceof LocallyConnected1D connected) connected.getOutputType(0, InputType.recurrent(shape[1], shape[2]));
        return layer;
    }

    private Layer wrappedRecurrent() {
        BaseRecurrentLayer cell = any(
                () -> new LSTM.Builder().gateActivationFunction(oneIn(4) ? Activation.HARDSIGMOID : Activation.SIGMOID).build(),
                () -> new LSTM.Builder().build(),
                () -> new SimpleRnn.Builder().build(),
                () -> new GravesLSTM.Builder().build(),
                () -> oneIn(3) ? new GravesBidirectionalLSTM.Builder().build() : new SimpleRnn.Builder().build());
        cell.setRnnDataFormat(sequenceFormat());
        Layer layer = sized(cell);
        if (!oneIn(3)) cell.setActivationFn(Activation.TANH.getActivationFunction());

        List<Integer> wrappers = new ArrayList<>(List.of(0, 1, 2));
        Collections.shuffle(wrappers, random);
        for (int wrapper : wrappers) {
            if (!oneIn(4)) continue;
            layer = switch (wrapper) {
                case 0 -> new Bidirectional(pick(List.of(Bidirectional.Mode.values())), layer);
                case 1 -> new LastTimeStep(layer);
                default -> new MaskZeroLayer(layer, 0);
            };
        }
        return layer;
    }

    private Layer forImages() {
        CNN2DFormat format = imageFormat();
        return any(
                () -> convolving(new ConvolutionLayer.Builder().dataFormat(format).build(), 2),
                () -> convolving(new ConvolutionLayer.Builder().dataFormat(format).build(), 2),
                () -> convolving(new Deconvolution2D.Builder().dataFormat(format).build(), 2),
                () -> convolving(new SeparableConvolution2D.Builder().depthMultiplier(between(1, 2)).dataFormat(format).build(), 2),
                () -> {
                    int multiplier = between(1, 2);
                    var layer = convolving(new DepthwiseConvolution2D.Builder().depthMultiplier(multiplier).dataFormat(format).build(), 2);
                    layer.setNOut(channels * multiplier);
                    return layer;
                },
                this::pooling,
                this::pooling,
                () -> new ZeroPaddingLayer.Builder(padding(), 1, 1, padding()).dataFormat(format).build(),
                () -> new Cropping2D.Builder(padding(), 1, padding(), 0).dataFormat(format).build(),
                () -> new Upsampling2D.Builder().size(new int[] {between(1, 2), between(1, 2)}).dataFormat(format).build(),
                () -> any(() -> new SpaceToDepthLayer.Builder().blocks(2).dataFormat(format).build(),
                        () -> new SpaceToBatchLayer.Builder<>(new int[] {2, between(1, 2)}, new int[][] {{padding(), 0}, {0, padding()}}).dataFormat(format).build()),
                () -> new LocalResponseNormalization.Builder().n(between(1, 5)).alpha(oneIn(4) ? 0 : 0.3).dataFormat(format).build(),
                () -> new CnnLossLayer.Builder(LossFunction.MSE).activation(activation()).format(format).build(),
                () -> {
                    // The steps of each example are sequences of their own.
                    channels = shape[isLast ? 2 : 1];
                    RNNFormat outer = sequenceFormat();
                    isLast = false;
                    return new TimeDistributed(convolution1D(), outer);
                });
    }

    private Layer pooling() {
        var builder = new SubsamplingLayer.Builder(pick(List.of(PoolingType.MAX, PoolingType.AVG, PoolingType.PNORM))).pnorm(2);
        builder.kernelSize(taps(), taps()).stride(stride(), stride()).padding(padding(), padding()).dilation(dilation(), 1);
        return builder.convolutionMode(mode()).avgPoolIncludePadInDivisor(random.nextBoolean()).dataFormat(imageFormat()).build();
    }

    private Layer forVolumes() {
        var format = isLast ? Convolution3D.DataFormat.NDHWC : Convolution3D.DataFormat.NCDHW;
        return any(
                () -> convolving(new Convolution3D.Builder().dataFormat(format).build(), 3),
                () -> convolving(new Deconvolution3D.Builder().dataFormat(format).build(), 3),
                () -> new Subsampling3DLayer.Builder(pick(List.of(PoolingType.MAX, PoolingType.AVG))).dataFormat(format)
                        .kernelSize(taps(), taps(), 2).stride(stride(), stride(), 1).padding(0, 0, padding()).convolutionMode(mode()).build(),
                () -> new Upsampling3D.Builder(format, 1).size(new int[] {1, between(1, 2), 2}).build(),
                () -> new ZeroPadding3DLayer.Builder(padding(), 0, 1).build(),
                () -> new Cropping3D(0, 1, padding(), 0, 0, padding()),
                () -> new Cnn3DLossLayer.Builder(format).lossFunction(LossFunction.MSE).activation(activation()).build());
    }

    private <L extends ConvolutionLayer> L convolving(L layer, int rank) {
        layer.setKernelSize(random.ints(rank).map(unused -> taps()).toArray());
        layer.setStride(random.ints(rank).map(unused -> stride()).toArray());
        layer.setPadding(random.ints(rank).map(unused -> padding()).toArray());
        layer.setDilation(random.ints(rank).map(unused -> dilation()).toArray());
        layer.setConvolutionMode(mode());
        layer.setHasBias(!oneIn(4));
        return sized(layer);
    }

    private GraphVertex unaryVertex(String firstInput) {
        return any(
                () -> new ScaleVertex(0.75),
                () -> new ShiftVertex(-0.25),
                () -> new SubsetVertex(random.nextInt(2), Math.min(2, shape[1] - 1)),
                () -> new UnstackVertex(random.nextInt(2), 2),
                () -> new L2NormalizeVertex(oneIn(4) ? new int[] {1} : null, 0.5),
                () -> new ReshapeVertex(random.nextBoolean() ? 'c' : 'f', new int[] {-1, shape[shape.length - 1], shape[1]}, null),
                () -> new PreprocessorVertex(preprocessor()),
                () -> switch (shape.length) {
                    case 2 -> new DuplicateToTimeSeriesVertex(firstInput);
                    case 3 -> new LastTimeStepVertex(firstInput);
                    default -> new PoolHelperVertex();
                },
                () -> shape.length == 2 ? new DuplicateToTimeSeriesVertex(firstInput) : new ReverseTimeSeriesVertex());
    }

    private GraphVertex joiningVertex(List<Composer.Tensor> inputs) {
        return any(
                MergeVertex::new,
                // #if M1..
                () -> {
                    MergeVertex merge = new MergeVertex();
                    merge.setMergeAxis(oneIn(3) ? -1 : between(1, shape.length - 1));
                    return merge;
                },
                // #end
                () -> new ElementWiseVertex(pick(List.of(ElementWiseVertex.Op.values()))),
                () -> new ElementWiseVertex(pick(List.of(ElementWiseVertex.Op.values()))),
                StackVertex::new,
                // Beyond rows, it pairs the values as they lie in memory.
                () -> shape.length == 2 && Arrays.equals(shape, inputs.get(1).shape()) ? new L2Vertex() : new MergeVertex());
    }

    /** The network's defaults do not reach a layer within two wrappers. */
    private <L extends FeedForwardLayer> L sized(L layer) {
        layer.setNIn(channels);
        layer.setNOut(size());
        layer.setActivationFn(activation().getActivationFunction());
        layer.setWeightInitFn(new WeightInitXavier());
        layer.setIUpdater(new Sgd());
        layer.setBiasInit(0);
        layer.setGainInit(1);
        return layer;
    }

    private Activation activation() {
        return oneIn(6) ? Activation.SOFTMAX : pick(List.of(Activation.values()));
    }

    private RNNFormat sequenceFormat() {
        return isLast ? RNNFormat.NWC : RNNFormat.NCW;
    }

    private CNN2DFormat imageFormat() {
        return isLast ? CNN2DFormat.NHWC : CNN2DFormat.NCHW;
    }

    /** Same mode keeps equal sides equal. */
    private ConvolutionMode mode() {
        return (side > 0 ? !oneIn(4) : random.nextBoolean()) ? ConvolutionMode.Same : ConvolutionMode.Truncate;
    }

    private int size() {
        return side > 0 ? side : between(2, 7);
    }

    private int taps() {
        return between(1, 3);
    }

    private int stride() {
        return oneIn(side > 0 ? 6 : 3) ? between(2, 3) : 1;
    }

    private int padding() {
        return oneIn(3) ? 1 : 0;
    }

    private int dilation() {
        return oneIn(5) ? 2 : 1;
    }

    private boolean oneIn(int times) {
        return random.nextInt(times) == 0;
    }

    private int between(int least, int most) {
        return least + random.nextInt(most - least + 1);
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    @SafeVarargs
    private <T> T any(Supplier<? extends T>... makers) {
        return makers[random.nextInt(makers.length)].get();
    }
}
// #end
