// #if 0.9.1..
import org.deeplearning4j.text.tokenization.tokenizer.TokenPreProcess;

/** Lets a word have a space. DL4J saves this class's name, and cannot load a nested class by it. */
public final class Spaces implements TokenPreProcess {
    @Override
    public String preProcess(String token) {
        return token.replace('+', ' ');
    }
}
// #end
