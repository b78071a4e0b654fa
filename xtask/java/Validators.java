// #if M2.1..
import java.io.File;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.List;
import org.deeplearning4j.util.DL4JModelValidator;
import org.nd4j.common.validation.Nd4jCommonValidator;
import org.nd4j.common.validation.ValidationResult;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.util.Nd4jValidator;

/** DL4J's verdicts on the files in {@code cases.tsv}, one line of {@code verdicts.txt} for each. */
final class Validators {
    static void run(File folder) throws Exception {
        // Written line by line, so that after a crash the count shows its cause.
        var verdicts = new PrintStream(new File(folder, "verdicts.txt"));
        for (String line : Files.readAllLines(new File(folder, "cases.tsv").toPath())) {
            String[] fields = line.split("\t");
            try {
                verdicts.println(validate(fields[0], new File(folder, fields[1])).isValid() ? "valid" : "invalid");
            } catch (Throwable failure) {
                verdicts.println("throws");
            }
        }
    }

    private static ValidationResult validate(String expected, File file) {
        return switch (expected) {
            case "nd4j" -> Nd4jValidator.validateINDArrayFile(file, DataType.FLOAT);
            case "nd4j-text" -> Nd4jValidator.validateINDArrayTextFile(file);
            case "npy" -> Nd4jValidator.validateNpyFile(file);
            case "npz" -> Nd4jValidator.validateNpzFile(file);
            case "csv" -> Nd4jValidator.validateNumpyTxtFile(file, ",", StandardCharsets.UTF_8);
            case "samediff" -> Nd4jValidator.validateSameDiffFlatBuffers(file);
            case "json-value" -> Nd4jCommonValidator.isValidJsonUTF8(file);
            case "zip" -> Nd4jCommonValidator.isValidZipFile(file, false, List.of("a"));
            case "multi-layer-network" -> DL4JModelValidator.validateMultiLayerNetwork(file);
            case "computation-graph" -> DL4JModelValidator.validateComputationGraph(file);
            default -> throw new IllegalArgumentException(expected);
        };
    }
}
// #end
