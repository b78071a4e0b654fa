import java.io.File;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The programs that xtask runs on each release of DL4J.
 *
 * <p>The API differs between releases, so xtask keeps the lines from {@code #if FIRST..LAST} to
 * {@code #else} or {@code #end} only for releases in that range. Either end may be left open.
 */
public final class Main {
    public static void main(String[] args) throws Exception {
        File folder = new File(args[1]);
        // #if beta7..beta7
        // Its MKL-DNN throws on some processors, and has faults of its own in pooling.
        org.nd4j.linalg.factory.Nd4j.getEnvironment().allowHelpers(false);
        org.nd4j.nativeblas.Nd4jCpu.Environment.getInstance().setUseMKLDNN(false);
        // #end
        switch (args[0]) {
            case "golden" -> golden(folder);
            case "judge" -> judge(folder);
            // #if 0.7.2..
            case "start-training" -> Training.start(folder);
            case "train-on" -> Training.goOn(folder);
            case "predictions" -> Predictions.write(new Fixtures(folder, "models"));
            // #end
            // #if beta7..
            case "compose" -> Composer.write(folder);
            case "imports" -> Imports.run(folder);
            case "rerun" -> Composer.rerun(folder);
            case "masks" -> {
                ZooMasks.writeAll(new Fixtures(folder, "chosen"));
                Composer.writeMasked(new Fixtures(folder, "composed"), Integer.parseInt(Files.readString(new File(folder, "seed.txt").toPath())));
                Files.createFile(new File(folder, "done").toPath());
            }
            case "samediff" -> SameDiffRuns.writeEach(folder);
            // #end
            // #if M2.1..
            case "validate" -> Validators.run(folder);
            case "pictures" -> pictures(folder);
            case "scores" -> scores(folder);
            case "bench" -> Bench.run(folder);
            case "bench-predictions" -> BenchPredictions.run(folder);
            // #end
            default -> throw new IllegalArgumentException(args[0]);
        }
        // Some releases leave threads running.
        System.exit(0);
    }

    private static void golden(File folder) throws Exception {
        // #if ..beta7
        goldenData(folder);
        // #end
        // #if M2.1..
        goldenData(folder);
        // #end
        // #if 0.7.2..
        GoldenModels.writeSpecimens(new Fixtures(folder, "layers"), Zoo.all());
        GoldenModels.write(new Fixtures(folder, "models"));
        // #end
        // #if beta3..beta3
        SameDiffs.writeOldLayout(new Fixtures(folder, "samediff"));
        // #end
        // #if beta7..beta7
        SameDiffs.write(new Fixtures(folder, "samediff"));
        SameDiffRuns.writeFixtures(new Fixtures(folder, "graphs"));
        // #end
        // #if M2.1..
        SameDiffs.write(new Fixtures(folder, "samediff"));
        SameDiffRuns.writeFixtures(new Fixtures(folder, "graphs"));
        // #end
        // #if M2.1..
        Characters.write(new Fixtures(folder, "characters"));
        ObjectStreams.write(new Fixtures(folder, "streams"));
        Pictures.writeSome(new Fixtures(folder, "pictures"));
        ExampleFolders.writeModel(new Fixtures(folder, "picture-models"));
        Fixtures scores = new Fixtures(folder, "scores");
        Scores.write(scores, ScoreCases.all(12));
        Scores.writeFlowers(scores);
        // #end
        // #if 0.9.1..
        Vectors.write(new Fixtures(folder, "vectors"));
        // #end
        // #if beta7..
        GoldenModels.writeSpecimens(new Fixtures(folder, "between-layers"), ZooBetween.all());
        ZooMasks.writeSome(new Fixtures(folder, "masks"));
        // #end
    }

    // #if M2.1..
    private static void pictures(File folder) throws Exception {
        Pictures.writeAll(new Fixtures(folder, "small"));
        Pictures.writeLarge(new Fixtures(folder, "large"));
        ExampleFolders.write(folder);
    }

    private static void scores(File folder) throws Exception {
        List<ScoreCases.Case> cases = ScoreCases.all(500);
        cases.add(ScoreCases.manyScores());
        Scores.write(new Fixtures(folder, "scores"), cases);
    }
    // #end

    private static void goldenData(File folder) throws Exception {
        GoldenArrays.writeRecords(new Fixtures(folder, "records"));
        GoldenArrays.writeFormats(new Fixtures(folder, "arrays"));
        GoldenDataSets.write(new Fixtures(folder, "datasets"));
        // #if 0.7.2..
        GoldenNormalizers.write(new Fixtures(folder, "normalizers"));
        // #end
    }

    /** Answers each line of {@code questions.tsv} (a kind of question, then files) in {@code answers.json}. */
    private static void judge(File folder) throws Exception {
        List<Report> answers = new ArrayList<>();
        for (String line : Files.readAllLines(new File(folder, "questions.tsv").toPath())) {
            String[] fields = line.split("\t");
            File[] files = Arrays.stream(fields).skip(1).map(name -> new File(folder, name)).toArray(File[]::new);
            try {
                answers.add(Judge.answer(fields[0], files));
            } catch (Throwable failure) {
                failure.printStackTrace();
                answers.add(new Report().with("error", failure.toString()));
            }
        }
        Files.writeString(new File(folder, "answers.json").toPath(), Report.json(answers));
    }
}
