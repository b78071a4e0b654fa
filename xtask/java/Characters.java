// #if M2.1..
import java.util.Map;
import java.util.stream.Collectors;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.util.ModelSerializer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;

/** A character model that has learnt one sentence. Which letter follows a space depends on its state. */
final class Characters {
    private static final String TEXT = "the rain in spain stays mainly in the plain.", START = "the";
    private static final String ALPHABET = TEXT.chars().distinct().sorted().mapToObj(Character::toString).collect(Collectors.joining());
    private static final int EPOCHS = 150;

    static void write(Fixtures fixtures) throws Exception {
        Samples.use("FLOAT");
        MultiLayerNetwork network = Zoo.chain(Zoo.defaults().updater(new Adam(0.05)), InputType.recurrent(ALPHABET.length()), Map.of(),
                new LSTM.Builder().nOut(20).build(), ZooSequences.output(ALPHABET.length()));
        for (int epoch = 0; epoch < EPOCHS; epoch++) network.fit(oneHot(TEXT.substring(0, TEXT.length() - 1)), oneHot(TEXT.substring(1)));

        String text = START;
        for (String unread = START; text.length() < TEXT.length(); text += unread) {
            INDArray probabilities = network.rnnTimeStep(oneHot(unread)).slice(0).getColumn(unread.length() - 1);
            unread = Character.toString(ALPHABET.charAt(probabilities.argMax().getInt(0)));
        }

        // The weights differ between processors, but not what the model writes.
        Report report = new Report().with("trained", true).with("alphabet", ALPHABET).with("start", START).with("text", text);
        fixtures.add("rain.zip", "model", report, file -> ModelSerializer.writeModel(network, file, false));
    }

    private static INDArray oneHot(String text) {
        INDArray steps = Nd4j.zeros(1, ALPHABET.length(), text.length());
        for (int step = 0; step < text.length(); step++) steps.putScalar(0, ALPHABET.indexOf(text.charAt(step)), step, 1);
        return steps;
    }
}
// #end
