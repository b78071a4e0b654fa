// #if 0.7.2..
import java.util.*;
import org.deeplearning4j.nn.conf.*;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.*;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;
// #if beta3..
import org.deeplearning4j.nn.conf.layers.convolutional.*;
import org.deeplearning4j.nn.conf.layers.objdetect.Yolo2OutputLayer;
// #end

/** Convolution, pooling and their kin, in one, two and three dimensions. */
final class ZooImages {
    static ConvolutionLayer.Builder convolution(int channels) {
        return new ConvolutionLayer.Builder(2, 3).nOut(channels);
    }

    static SubsamplingLayer.Builder pooling(String type) {
        return new SubsamplingLayer.Builder(SubsamplingLayer.PoolingType.valueOf(type)).kernelSize(2, 2).stride(2, 1);
    }

    static void add(Zoo zoo) {
        Zoo.Input image = Zoo.Input.of(Zoo.N, 2, 4, 5);
        InputType type = InputType.convolutional(4, 5, 2);
        zoo.add("convolution", image, type, convolution(3).padding(1, 0).build(), pooling("MAX").build(), ZooFlat.output(2));
        zoo.add("convolution-flat-input", Zoo.Input.of(Zoo.N, 20), InputType.convolutionalFlat(4, 5, 1),
                convolution(2).stride(2, 2).convolutionMode(ConvolutionMode.Same).build(), pooling("AVG").build(), ZooFlat.output(2));
        zoo.add("image-norms", image, type, convolution(3).build(), new BatchNormalization.Builder().eps(0.01).build(),
                new LocalResponseNormalization.Builder().n(3).alpha(0.3).build());
        // #if 0.9.1..
        addConvolution1D(zoo);
        zoo.add("max-pooling-padded", image, type, convolution(2).build(), pooling("MAX").padding(1, 1).build(), ZooFlat.output(2));
        zoo.add("max-pooling-same", image, type, convolution(2).build(), pooling("MAX").convolutionMode(ConvolutionMode.Same).build());
        zoo.add("zero-padding", image, type, new ZeroPaddingLayer.Builder(1, 0, 2, 1).build(), convolution(2).build(),
                new GlobalPoolingLayer.Builder(PoolingType.AVG).build(), ZooFlat.output(2));
        // #end
        // #if beta3..
        zoo.add("deconvolution", image, type, new Deconvolution2D.Builder(2, 3).stride(2, 1).nOut(3).build());
        DepthwiseConvolution2D depthwise = new DepthwiseConvolution2D.Builder(2, 3).depthMultiplier(2).nIn(2).build();
        depthwise.setNOut(4);
        zoo.add("depthwise", image, type, depthwise);
        zoo.add("separable", image, type, new SeparableConvolution2D.Builder(2, 3).depthMultiplier(2).nOut(3).build());
        zoo.add("resizing", image, type, convolution(2).hasBias(false).build(), new Upsampling2D.Builder().size(2).build(),
                new Cropping2D(1, 1, 0, 2), new SpaceToDepthLayer.Builder(2).build(),
                new CnnLossLayer.Builder(LossFunction.MCXENT).activation(Activation.SOFTMAX).build());
        zoo.add("yolo", image, type, new ConvolutionLayer.Builder(3, 4).nOut(14).activation(Activation.IDENTITY).build(),
                new Yolo2OutputLayer.Builder().boundingBoxPriors(Samples.of(new double[] {1, 2, 1.5, 0.5}, 'c', 2, 2)).build());
        Zoo.Input volume = Zoo.Input.of(Zoo.N, 2, 3, 3, 4);
        zoo.addWith("convolution-3d", volume, null,
                Map.of(4, new org.deeplearning4j.nn.conf.preprocessor.Cnn3DToFeedForwardPreProcessor(1, 1, 2, 3, true)),
                new Convolution3D.Builder(2, 1, 3).dataFormat(Convolution3D.DataFormat.NCDHW).nIn(2).nOut(3).build(),
                new ZeroPadding3DLayer.Builder(1, 0, 0, 1, 1, 1).build(), new Cropping3D(0, 1, 1, 1, 0, 0),
                new Subsampling3DLayer.Builder().kernelSize(2, 2, 2).stride(2, 2, 2).build(),
                new DenseLayer.Builder().nIn(6).nOut(2).build());
        // #end
        // #if beta7..
        zoo.add("space-to-batch", image, type, convolution(2).build(), new SpaceToBatchLayer.Builder(new int[] {2, 2}, new int[][] {{1, 0}, {1, 0}}).build());
        zoo.add("prelu-image", image, type, new PReLULayer.Builder().inputShape(2, 4, 5).sharedAxes(2).build());
        zoo.add("channels-last", Zoo.Input.of(Zoo.N, 4, 5, 2), InputType.convolutional(4, 5, 2, CNN2DFormat.NHWC),
                convolution(3).dataFormat(CNN2DFormat.NHWC).build(), new BatchNormalization.Builder().dataFormat(CNN2DFormat.NHWC).build(),
                pooling("MAX").dataFormat(CNN2DFormat.NHWC).build(), ZooFlat.output(2));
        zoo.add("deconvolution-3d", volume, null,
                new Deconvolution3D.Builder().kernelSize(2, 1, 2).dataFormat(Convolution3D.DataFormat.NCDHW).nIn(2).nOut(1).build(),
                new Upsampling3D.Builder().dataFormat(Convolution3D.DataFormat.NCDHW).size(new int[] {1, 2, 1}).build(),
                new Cnn3DLossLayer.Builder(Convolution3D.DataFormat.NCDHW).lossFunction(LossFunction.MSE).activation(Activation.SIGMOID).build());
        zoo.add("capsules", image, type, new PrimaryCapsules.Builder(2, 2).kernelSize(3, 3).stride(1, 2).hasBias(true).build(),
                new CapsuleLayer.Builder(2, 3, 2).hasBias(true).build(), new CapsuleStrengthLayer.Builder().build());
        // #end
        // #if beta7..
        zoo.add("locally-connected-2d-square", Zoo.Input.of(Zoo.N, 2, 3, 3), InputType.convolutional(3, 3, 2),
                new LocallyConnected2D.Builder().kernelSize(2, 2).nIn(2).nOut(2).activation(Activation.TANH).build());
        // #end
        // #if M1..
        zoo.add("locally-connected-2d", image, type, new LocallyConnected2D.Builder().kernelSize(3, 3).nIn(2).nOut(2).activation(Activation.TANH).build());
        zoo.add("locally-connected-1d", Zoo.Input.of(Zoo.N, 2, 5), InputType.recurrent(2, 5),
                new LocallyConnected1D.Builder().kernelSize(3).nIn(2).nOut(2).activation(Activation.TANH).build());
        // #end
    }

    // #if 0.9.1..
    static void addConvolution1D(Zoo zoo) {
        Zoo.Input series = Zoo.Input.of(Zoo.N, 2, Zoo.T);
        zoo.add("convolution-1d", series, InputType.recurrent(2),
                new Convolution1DLayer.Builder(3).convolutionMode(ConvolutionMode.Same).nIn(2).nOut(4).build(),
                new Subsampling1DLayer.Builder(SubsamplingLayer.PoolingType.AVG, 2, 1).build(), ZooSequences.output(2));
        // #if beta3..
        zoo.add("resizing-1d", series, InputType.recurrent(2, 5), new ZeroPadding1DLayer.Builder(1, 2).build(),
                new Convolution1DLayer.Builder(2).nOut(3).build(), new Upsampling1D.Builder(2).build(), new Cropping1D(1, 2));
        // #end
    }
    // #end
}
// #end
