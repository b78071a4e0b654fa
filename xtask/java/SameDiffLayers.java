// #if beta7..
import static org.nd4j.linalg.api.ops.impl.layers.recurrent.config.LSTMActivations.*;

import java.util.*;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.enums.WeightsFormat;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.*;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.config.*;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.weights.LSTMLayerWeights;

/** SameDiff's ops that are whole layers of a network. */
final class SameDiffLayers {
    /** How a kernel of 3 x 2 moves over an image of 6 x 5. */
    private record Window(String name, boolean isSame, int stride, int padding, int dilation, boolean isOpen) {}

    private static final List<Window> WINDOWS = List.of(
            new Window("valid", false, 1, 0, 1, false),
            new Window("padded", false, 2, 1, 1, false),
            new Window("dilated", false, 1, 1, 2, false),
            new Window("same", true, 1, 0, 1, false),
            new Window("same-strided", true, 2, 0, 1, false),
            new Window("same-strided-past-kernel", true, 4, 0, 1, false),
            new Window("same-dilated-of-any-size", true, 2, 0, 2, true));

    private static SDVariable images(Sketch g, Window window, boolean isLast) {
        int[] shape = isLast ? new int[] {2, 6, 5, 2} : new int[] {2, 2, 6, 5};
        return window.isOpen ? g.open(shape) : g.y(shape);
    }

    private static Conv2DConfig.Conv2DConfigBuilder convolution(Window w, boolean isLast) {
        var config = Conv2DConfig.builder().kH(3).kW(2).sH(w.stride).sW(Math.max(1, w.stride - 1)).pH(w.padding).dH(w.dilation);
        // #if M2.1..
        config.paddingMode(w.isSame ? PaddingMode.SAME : PaddingMode.VALID);
        // #else
        config.isSameMode(w.isSame);
        // #end
        return config.dataFormat(isLast ? "NHWC" : "NCHW");
    }

    private static Pooling2DConfig.Pooling2DConfigBuilder pooling(Window w, boolean isLast) {
        var config = Pooling2DConfig.builder().kH(3).kW(2).sH(w.stride).sW(Math.max(1, w.stride - 1)).pH(w.padding).dH(w.dilation);
        // #if M2.1..
        config.paddingMode(w.isSame ? PaddingMode.SAME : PaddingMode.VALID);
        // #else
        config.isSameMode(w.isSame);
        // #end
        return config.isNHWC(isLast);
    }

    static Sketch.Cases convolutions() {
        var cases = new Sketch.Cases();
        for (boolean isLast : new boolean[] {false, true}) {
            String layout = isLast ? "-channels-last" : "";
            for (Window w : WINDOWS) {
                String name = "-" + w.name + layout;
                var config = convolution(w, isLast);
                cases.add("conv2d" + name, g -> g.sd.cnn.conv2d(images(g, w, isLast), g.w(3, 2, 2, 3), g.w(3), config.build()));
                cases.add("depthwise" + name, g -> g.sd.cnn.depthWiseConv2d(images(g, w, isLast), g.w(3, 2, 2, 2), g.w(4), config.build()));
                var transposed = DeConv2DConfig.builder().kH(3).kW(2).sH(w.stride).sW(1).pH(w.padding).dH(w.dilation).dW(1);
                transposed.isSameMode(w.isSame).dataFormat(isLast ? "NHWC" : "NCHW");
                cases.add("deconv2d" + name, g -> g.sd.cnn.deconv2d(images(g, w, isLast), g.w(3, 2, 1, 2), g.w(1), transposed.build()));
            }

            Window plain = WINDOWS.get(1);
            cases.add("separable" + layout, g ->
                    g.sd.cnn.separableConv2d(images(g, plain, isLast), g.w(3, 2, 2, 2), g.w(1, 1, 4, 3), g.w(3), convolution(plain, isLast).build()));
            for (PaddingMode mode : PaddingMode.values()) {
                for (int step : new int[] {1, 2}) {
                    var config = Conv1DConfig.builder().k(3).s(step).d(step).p(mode == PaddingMode.VALID ? step - 1 : 0).paddingMode(mode);
                    config.dataFormat(isLast ? "NWC" : "NCW");
                    cases.add("conv1d-" + mode + "-" + step + layout, g ->
                            g.sd.cnn.conv1d(isLast ? g.y(2, 8, 2) : g.y(2, 2, 8), g.w(3, 2, 3), g.w(3), config.build()));
                }
            }
            var volume = Conv3DConfig.builder().kD(2).kH(3).kW(1).sD(1).sH(2).sW(1).biasUsed(true).dataFormat(isLast ? "NDHWC" : "NCDHW");
            // #if M2.1..
            volume.paddingMode(isLast ? PaddingMode.SAME : PaddingMode.VALID);
            // #else
            volume.isSameMode(isLast);
            // #end
            cases.add("conv3d" + layout, g -> g.sd.cnn.conv3d(g.y(1, 2, 3, 4, 2), g.w(2, 3, 1, 2, 3), g.w(3), volume.build()));
        }

        Window plain = WINDOWS.get(0);
        cases.add("conv2d-no-bias", g -> g.sd.cnn.conv2d(g.y(2, 2, 6, 5), g.w(3, 2, 2, 3), convolution(plain, false).build()));
        cases.add("conv2d-computed-weights", g -> g.sd.cnn.conv2d(g.y(2, 2, 6, 5), g.w(3, 2, 2, 3).mul(2), g.w(1, 3), convolution(plain, false).build()));
        cases.add("conv2d-OIYX", g -> g.sd.cnn.conv2d(g.y(2, 2, 6, 5), g.w(3, 2, 3, 2), convolution(plain, false).weightsFormat(WeightsFormat.OIYX).build()));
        cases.add("conv2d-OYXI", g -> g.sd.cnn.conv2d(g.y(2, 2, 6, 5), g.w(3, 3, 2, 2), convolution(plain, false).weightsFormat(WeightsFormat.OYXI).build()));
        // #if M2.1..
        cases.add("conv2d-causal", g -> g.sd.cnn.conv2d(g.y(2, 2, 6, 5), g.w(3, 2, 2, 3), convolution(plain, false).paddingMode(PaddingMode.CAUSAL).build()));
        cases.add("depthwise-causal", g -> g.sd.cnn.depthWiseConv2d(g.y(2, 2, 6, 5), g.w(3, 2, 2, 1), convolution(plain, false).paddingMode(PaddingMode.CAUSAL).build()));
        // #end
        return cases;
    }

    static Sketch.Cases poolings() {
        var cases = new Sketch.Cases();
        for (boolean isLast : new boolean[] {false, true}) {
            String layout = isLast ? "-channels-last" : "";
            for (Window w : WINDOWS) {
                cases.add("max-" + w.name + layout, g -> g.sd.cnn.maxPooling2d(images(g, w, isLast), pooling(w, isLast).build()));
                cases.add("average-" + w.name + layout, g -> g.sd.cnn.avgPooling2d(images(g, w, isLast), pooling(w, isLast).build()));
            }
            var volume = Pooling3DConfig.builder().kD(2).kH(2).kW(1).sD(1).sH(2).sW(1).isSameMode(isLast).isNCDHW(!isLast);
            cases.add("max-3d" + layout, g -> g.sd.cnn.maxPooling3d(g.y(1, 2, 3, 4, 2), volume.build()));
            cases.add("average-3d" + layout, g -> g.sd.cnn.avgPooling3d(g.y(1, 2, 3, 4, 2), volume.build()));
        }
        for (Window w : List.of(WINDOWS.get(1), WINDOWS.get(4))) {
            cases.add("average-with-padding-" + w.name, g -> g.sd.cnn.avgPooling2d(images(g, w, false), pooling(w, false).extra(1).build()));
        }
        // #if M2.1..
        cases.add("max-causal", g -> g.sd.cnn.maxPooling2d(g.y(2, 2, 6, 5), pooling(WINDOWS.get(0), false).paddingMode(PaddingMode.CAUSAL).build()));
        cases.add("average-causal", g -> g.sd.cnn.avgPooling2d(g.y(2, 2, 6, 5), pooling(WINDOWS.get(0), false).paddingMode(PaddingMode.CAUSAL).build()));
        // #end
        return cases;
    }

    static Sketch.Cases normalizations() {
        var cases = new Sketch.Cases();
        cases.add("batch-norm", g -> g.sd.nn.batchNorm(g.x(3, 4), g.w(4), g.w(4).add(1.5), g.w(4), g.w(4), 1e-3, 1));
        cases.add("batch-norm-channels-first", g -> g.sd.nn.batchNorm(g.x(2, 2, 3, 4), g.w(2), g.w(2).add(1.5), g.w(2), g.w(2), 0.25, 1));
        cases.add("batch-norm-channels-last", g -> g.sd.nn.batchNorm(g.x(2, 2, 3, 4), g.w(4), g.w(4).add(1.5), g.w(4), g.w(4), 1e-5, 3));
        cases.add("batch-norm-two-axes", g -> g.sd.nn.batchNorm(g.x(2, 3, 4), g.w(1, 3, 4), g.w(1, 3, 4).add(1.5), g.w(1, 3, 4), g.w(1, 3, 4), 1e-5, 1, 2));
        cases.add("layer-norm", g -> g.sd.nn.layerNorm(g.x(3, 4), g.w(4), g.w(4), true, 1));
        cases.add("layer-norm-no-bias", g -> g.sd.nn.layerNorm(g.x(2, 3, 4), g.w(4), false, 2));
        cases.add("layer-norm-channels-first", g -> g.sd.nn.layerNorm(g.x(2, 2, 3, 4), g.w(2), g.w(2), true, 1, 2, 3));
        cases.add("layer-norm-channels-last", g -> g.sd.nn.layerNorm(g.x(2, 2, 3, 4), g.w(4), g.w(4), false, 1, 2, 3));
        cases.add("layer-norm-of-little", g -> g.sd.nn.layerNorm(g.x(3, 4).mul(1e-4), g.w(4), true, 1));
        cases.add("layer-norm-of-equals", g -> g.sd.nn.layerNorm(g.mask(6, 2), g.w(2), g.w(2), true, 1));
        cases.add("standardize", g -> g.sd.math.standardize(g.x(2, 3, 4), 0, 2));
        return cases;
    }

    static Sketch.Cases attention() {
        var cases = new Sketch.Cases();
        for (boolean isScaled : new boolean[] {false, true}) {
            for (boolean isMasked : new boolean[] {false, true}) {
                String name = (isScaled ? "-scaled" : "") + (isMasked ? "-masked" : "");
                cases.add("dot-product" + name, g ->
                        g.sd.nn.dotProductAttention(g.y(2, 3, 2), g.y(2, 3, 5), g.x(2, 4, 5), isMasked ? g.mask(2, 5) : null, isScaled));
                cases.add("multi-head" + name, g -> g.sd.nn.multiHeadDotProductAttention(g.y(2, 3, 2), g.y(2, 3, 5), g.x(2, 4, 5),
                        g.w(2, 3, 3), g.w(2, 3, 3), g.w(2, 2, 4), g.w(4, 3), isMasked ? g.mask(2, 5) : null, isScaled));
            }
        }
        cases.add("dot-product-of-heads", g -> g.sd.nn.dotProductAttention(g.y(2, 2, 3, 2), g.y(2, 2, 3, 5), g.x(2, 2, 3, 5), g.mask(2, 5), true));
        cases.add("dot-product-all-masked", g -> g.sd.nn.dotProductAttention(g.y(2, 3, 2), g.y(2, 3, 5), g.x(2, 4, 5), g.mask(2, 5).mul(0), true));
        return cases;
    }

    /** What an LSTM has beside its two matrices. */
    private enum Extra { BIAS, PEEPHOLES, STATE, LENGTHS }

    static Sketch.Cases recurrent() {
        var cases = new Sketch.Cases();
        for (LSTMDataFormat format : List.of(LSTMDataFormat.TNS, LSTMDataFormat.NTS, LSTMDataFormat.NST)) {
            cases.addAll("lstm-" + format, g -> lstm(g, config -> config.lstmdataformat(format), Extra.BIAS));
            cases.addAll("lstm-both-ways-" + format, g ->
                    lstm(g, config -> config.lstmdataformat(format).directionMode(LSTMDirectionMode.BIDIR_CONCAT), Extra.BIAS));
        }
        for (LSTMDirectionMode mode : LSTMDirectionMode.values()) {
            var format = mode == LSTMDirectionMode.BIDIR_EXTRA_DIM ? LSTMDataFormat.T2NS : LSTMDataFormat.TNS;
            cases.addAll("lstm-" + mode, g -> lstm(g, config -> config.lstmdataformat(format).directionMode(mode), Extra.BIAS, Extra.PEEPHOLES, Extra.STATE));
            cases.addAll("lstm-lengths-" + mode, g -> lstm(g, config -> config.lstmdataformat(format).directionMode(mode), Extra.values()));
        }
        // The other activations have parameters, which DL4J cannot set.
        for (LSTMActivations activation : List.of(RELU, SIGMOID, HARD_SIGMOID, SOFTSIGN, SOFTPLUS)) {
            cases.addAll("lstm-cell-" + activation, g -> lstm(g, config -> config.cellAct(activation), Extra.BIAS));
        }
        cases.addAll("lstm-other-gates", g -> lstm(g, config -> config.gateAct(SOFTSIGN).outAct(RELU), Extra.PEEPHOLES));
        cases.addAll("lstm-clipped", g -> lstm(g, config -> config.cellClip(0.25), Extra.BIAS, Extra.PEEPHOLES));
        cases.addAll("lstm-state", g -> lstm(g, config -> config, Extra.STATE));
        cases.addAll("lstm-bare", g -> lstm(g, config -> config.retLastH(false).retLastC(false)));
        cases.addAll("lstm-last", g -> lstm(g, config -> config.retFullSequence(false).retLastC(false), Extra.BIAS));
        return cases;
    }

    /** Two examples of four steps, from three features to two. */
    private static SDVariable[] lstm(Sketch g, UnaryOperator<LSTMLayerConfig.LSTMLayerConfigBuilder> settings, Extra... extras) {
        LSTMLayerConfig config = settings.apply(LSTMLayerConfig.builder().retFullSequence(true).retLastH(true).retLastC(true)).build();
        boolean isBothWays = config.getDirectionMode().name().startsWith("BIDIR");
        UnaryOperator<int[]> each = shape -> isBothWays ? IntStream.concat(IntStream.of(2), Arrays.stream(shape)).toArray() : shape;
        Set<Extra> has = Set.of(extras);

        var weights = LSTMLayerWeights.builder().weights(g.w(each.apply(new int[] {3, 8}))).rWeights(g.w(each.apply(new int[] {2, 8})));
        if (has.contains(Extra.BIAS)) weights.bias(g.w(each.apply(new int[] {8})));
        if (has.contains(Extra.PEEPHOLES)) weights.peepholeWeights(g.w(each.apply(new int[] {6})));
        SDVariable x = switch (config.getLstmdataformat()) {
            case NTS -> g.y(2, 4, 3);
            case NST -> g.y(2, 3, 4);
            default -> g.open(4, 2, 3);
        };
        SDVariable memory = has.contains(Extra.STATE) ? g.w(each.apply(new int[] {2, 2})) : null;
        SDVariable hidden = has.contains(Extra.STATE) ? g.w(each.apply(new int[] {2, 2})) : null;
        SDVariable lengths = has.contains(Extra.LENGTHS) ? g.ints(4, 2) : null;
        return g.sd.rnn.lstmLayer(x, memory, hidden, lengths, weights.build(), config);
    }
}
// #end
