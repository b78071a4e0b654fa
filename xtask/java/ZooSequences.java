// #if 0.7.2..
import java.util.*;
import org.deeplearning4j.nn.conf.*;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.*;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;
// #if beta3..
import org.deeplearning4j.nn.conf.layers.misc.RepeatVector;
import org.deeplearning4j.nn.conf.layers.recurrent.*;
import org.deeplearning4j.nn.conf.layers.util.*;
// #end

/** Recurrent layers, their wrappers, and attention. */
final class ZooSequences {
    static RnnOutputLayer output(int size) {
        return new RnnOutputLayer.Builder(LossFunction.MCXENT).activation(Activation.SOFTMAX).nOut(size).build();
    }

    static void add(Zoo zoo) {
        Zoo.Input series = Zoo.Input.of(Zoo.N, 3, Zoo.T);
        InputType type = InputType.recurrent(3);
        zoo.add("graves-lstm", series, type, new GravesLSTM.Builder().nOut(2).build(), output(2));
        zoo.add("graves-bidirectional", series, type, new GravesBidirectionalLSTM.Builder().nOut(2).build(), output(2));
        zoo.add("dense-over-time", series, type, ZooFlat.dense(2), output(2));
        // #if 0.9.1..
        zoo.add("lstm", series, type, lstm(), new GlobalPoolingLayer.Builder(PoolingType.MAX).build(), ZooFlat.output(2));
        zoo.addWith("images-over-time", Zoo.Input.of(Zoo.N, 12, Zoo.T), null,
                Map.of(0, new org.deeplearning4j.nn.conf.preprocessor.RnnToCnnPreProcessor(3, 4, 1),
                        1, new org.deeplearning4j.nn.conf.preprocessor.CnnToRnnPreProcessor(2, 2, 2)),
                ZooImages.convolution(2).nIn(1).build(), new LSTM.Builder().nIn(8).nOut(2).build());
        // #end
        // #if beta3..
        zoo.add("simple-rnn", series, type, new SimpleRnn.Builder().nOut(2).build(), new MaskLayer(),
                new RnnLossLayer.Builder(LossFunction.MCXENT).activation(Activation.SOFTMAX).build());
        zoo.add("bidirectional", series, type, new Bidirectional(Bidirectional.Mode.CONCAT, lstm()), output(2));
        zoo.add("embedding-sequence", new Zoo.Input(5, Zoo.N, Zoo.T), null,
                new EmbeddingSequenceLayer.Builder().nIn(5).nOut(3).inputLength(5).build(), new LSTM.Builder().nIn(3).nOut(2).build());
        zoo.add("repeat", Zoo.Input.of(Zoo.N, 4), InputType.feedForward(4), ZooFlat.dense(3),
                repeat(3, 2), lstm());
        zoo.add("last-time-step", series, type, new LastTimeStep(lstm()), ZooFlat.output(2));
        // #end
        // #if beta7..
        // DL4J builds and saves this one but cannot run it, so it gets no input.
        zoo.specimens.add(new Zoo.Specimen("simple-rnn-layer-norm",
                () -> Zoo.chain(Zoo.defaults(), type, Map.of(), new SimpleRnn.Builder().nOut(3).hasLayerNorm(true).build())));
        zoo.add("mask-zero", series, type, new MaskZeroLayer(new LSTM.Builder().nIn(3).nOut(2).build(), 0), output(2));
        zoo.add("time-distributed", series, type, lstm(), new TimeDistributed(ZooFlat.dense(3), RNNFormat.NCW), output(2));
        zoo.add("time-last", Zoo.Input.of(Zoo.N, Zoo.T, 3), InputType.recurrent(3, RNNFormat.NWC),
                new LSTM.Builder().nOut(2).dataFormat(RNNFormat.NWC).build(),
                new RnnOutputLayer.Builder(LossFunction.MCXENT).activation(Activation.SOFTMAX).dataFormat(RNNFormat.NWC).nOut(2).build());
        zoo.add("self-attention", series, type, new SelfAttentionLayer.Builder().nOut(4).nHeads(2).projectInput(true).build(),
                new SelfAttentionLayer.Builder().nIn(4).nOut(4).nHeads(1).projectInput(false).build());
        zoo.add("recurrent-attention", Zoo.Input.of(Zoo.N, 3, 4), InputType.recurrent(3, 4),
                new RecurrentAttentionLayer.Builder().nOut(4).nHeads(2).projectInput(true).hasBias(true).build());
        // #end
        // #if beta7..beta7
        zoo.add("learned-self-attention", series, type, new LearnedSelfAttentionLayer.Builder().nOut(4).nHeads(2).nQueries(2).projectInput(true).build());
        // #end
    }

    // #if beta3..
    private static RepeatVector repeat(int size, int times) {
        RepeatVector layer = new RepeatVector.Builder<>().repetitionFactor(times).build();
        layer.setNOut(size);
        return layer;
    }
    // #end

    // #if 0.9.1..
    static LSTM lstm() {
        return new LSTM.Builder().nOut(2).build();
    }
    // #end
}
// #end
