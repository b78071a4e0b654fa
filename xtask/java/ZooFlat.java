// #if 0.7.2..
import java.util.*;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.*;
import org.deeplearning4j.nn.conf.layers.variational.*;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.activations.IActivation;
import org.nd4j.linalg.activations.impl.*;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;
// #if beta3..
import org.deeplearning4j.nn.conf.layers.misc.*;
import org.deeplearning4j.nn.conf.ocnn.OCNNOutputLayer;
// #end

/** Layers over rows of features. */
final class ZooFlat {
    static DenseLayer dense(int size) {
        return new DenseLayer.Builder().nOut(size).build();
    }

    static OutputLayer output(int size) {
        return new OutputLayer.Builder(LossFunction.MCXENT).activation(Activation.SOFTMAX).nOut(size).build();
    }

    static void add(Zoo zoo) {
        Zoo.Input rows = Zoo.Input.of(Zoo.N, 4);
        InputType type = InputType.feedForward(4);
        zoo.add("dense", rows, type, dense(3), output(2));
        zoo.add("embedding", new Zoo.Input(5, Zoo.N, 1), null, new EmbeddingLayer.Builder().nIn(5).nOut(3).build());
        zoo.add("batch-norm", rows, type, dense(3), new BatchNormalization.Builder().eps(0.01).build(), output(2));
        zoo.add("no-weights", rows, type, dense(3), new ActivationLayer.Builder().activation(Activation.SOFTSIGN).build(),
                new DropoutLayer.Builder().dropOut(0.5).build(), new LossLayer.Builder(LossFunction.MSE).activation(Activation.SIGMOID).build());
        zoo.add("vae", rows, type, vae(new GaussianReconstructionDistribution()));
        // #if 0.9.1..
        zoo.add("vae-composite", rows, type, vae(new CompositeReconstructionDistribution.Builder()
                .addDistribution(1, new GaussianReconstructionDistribution())
                .addDistribution(3, new BernoulliReconstructionDistribution()).build()));
        zoo.add("autoencoder", rows, type, new AutoEncoder.Builder().nOut(3).build(), output(2));
        zoo.add("center-loss", rows, type, new CenterLossOutputLayer.Builder(LossFunction.MCXENT).activation(Activation.SOFTMAX).nOut(3).build());
        zoo.add("frozen", rows, null, new org.deeplearning4j.nn.conf.layers.misc.FrozenLayer(
                new DenseLayer.Builder().nIn(4).nOut(3).activation(Activation.SIGMOID).weightInit(org.deeplearning4j.nn.weights.WeightInit.XAVIER).biasInit(0).build()),
                new DenseLayer.Builder().nIn(3).nOut(2).build());
        zoo.add("batch-norm-locked", rows, type, dense(3), new BatchNormalization.Builder(2, 0.5, true).build());
        // #end
        // #if 0.9.1..0.9.1
        zoo.add("rbm", rows, type, new RBM.Builder().nOut(3).build(), output(2));
        // #end
        // #if beta3..
        zoo.add("no-bias", rows, type, new DenseLayer.Builder().nOut(3).hasBias(false).build(), output(2));
        zoo.add("element-wise", rows, type, new ElementWiseMultiplicationLayer.Builder().nIn(4).nOut(4).build());
        zoo.add("prelu", rows, type, new PReLULayer.Builder().inputShape(4).build());
        zoo.add("ocnn", rows, type, new OCNNOutputLayer.Builder().hiddenLayerSize(3).build());
        // #end
        // #if beta7..
        zoo.add("frozen-with-backprop", rows, type, new FrozenLayerWithBackprop(dense(3)), output(2));
        zoo.add("batch-norm-variance", rows, type, dense(3), new BatchNormalization.Builder().useLogStd(false).build());
        // #end
        // #if M2.1..
        zoo.add("layer-norm", rows, type, new DenseLayer.Builder().nOut(3).hasLayerNorm(true).build());
        // #end
    }

    private static Layer vae(ReconstructionDistribution distribution) {
        return new VariationalAutoencoder.Builder().nOut(2).encoderLayerSizes(3, 2).decoderLayerSizes(3)
                .pzxActivationFn(new ActivationSigmoid()).reconstructionDistribution(distribution).build();
    }
}
// #end
