// #if beta7..
import java.io.File;
import java.nio.file.Files;
import java.util.*;
import org.deeplearning4j.nn.api.Model;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Runs the models that nd made of ONNX graphs, and fits them for a step. */
final class Imports {
    /** Each line of {@code cases.tsv} has a name, the number of inputs, and whether to fit. */
    static void run(File folder) throws Exception {
        Samples.use("FLOAT");
        List<Report> answers = new ArrayList<>();
        for (String line : Files.readAllLines(new File(folder, "cases.tsv").toPath())) {
            String[] fields = line.split("\t");
            try {
                answers.add(answer(folder, fields[0], Integer.parseInt(fields[1]), Boolean.parseBoolean(fields[2])));
            } catch (Throwable failure) {
                answers.add(new Report().with("error", describe(failure)));
            }
        }
        Files.writeString(new File(folder, "answers.json").toPath(), Report.json(answers));
    }

    private static Report answer(File folder, String name, int inputCount, boolean fits) throws Exception {
        Model model = Networks.load(new File(folder, name + ".zip"));
        INDArray[] inputs = new INDArray[inputCount];
        for (int i = 0; i < inputCount; i++) inputs[i] = Nd4j.readBinary(new File(folder, name + ".input_" + i + ".bin"));

        INDArray[] outputs = Networks.output(model, inputs);
        Report answer = new Report().with("outputs", new Report().tensors("output", outputs));
        if (!fits) return answer;

        INDArray before = model.params().dup();
        INDArray[] labels = Arrays.stream(outputs).map(output -> output.rsub(1)).toArray(INDArray[]::new);
        try {
            Networks.step(model, inputs, labels);
        } catch (Throwable failure) {
            return answer.with("fit_error", describe(failure));
        }
        return answer.with("step", before.distance2(model.params()));
    }

    private static String describe(Throwable failure) {
        return failure + " at " + Arrays.stream(failure.getStackTrace()).limit(6).toList();
    }
}
// #end
