// #if beta7..
import static org.nd4j.linalg.api.buffer.DataType.*;

import java.util.*;
import java.util.function.BiFunction;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ops.impl.controlflow.Select;
import org.nd4j.linalg.api.ops.impl.transforms.bool.BooleanNot;
import org.nd4j.linalg.api.ops.impl.transforms.custom.*;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.RealDivOp;
import org.nd4j.linalg.api.ops.impl.transforms.strict.*;

/** SameDiff's ops on numbers: cell by cell, over axes, and as matrices. */
final class SameDiffMath {
    private interface Binary {
        SDVariable apply(Sketch g, SDVariable left, SDVariable right);
    }

    private interface Reduction {
        SDVariable apply(Sketch g, SDVariable x, boolean keepsAxes, int[] axes);
    }

    static Sketch.Cases arithmetic() {
        var cases = new Sketch.Cases();
        Map<String, Binary> binaries = new LinkedHashMap<>();
        binaries.put("add", (g, a, b) -> a.add(b));
        binaries.put("sub", (g, a, b) -> a.sub(b));
        binaries.put("mul", (g, a, b) -> a.mul(b));
        binaries.put("div", (g, a, b) -> a.div(b));
        binaries.put("rsub", (g, a, b) -> a.rsub(b));
        binaries.put("max", (g, a, b) -> g.sd.max(a, b));
        binaries.put("min", (g, a, b) -> g.sd.min(a, b));
        binaries.put("floordiv", (g, a, b) -> g.sd.math.floorDiv(a, b));
        binaries.put("floormod", (g, a, b) -> g.sd.math.floorMod(a, b));
        binaries.put("squared-difference", (g, a, b) -> g.sd.math.squaredDifference(a, b));
        binaries.forEach((name, op) -> {
            cases.add(name, g -> op.apply(g, g.x(2, 3, 1), g.positive(1, 4)));
            cases.add(name + "-integers", g -> op.apply(g, g.integers(INT, -9, 10, 3, 4), g.ints(2, -3, 4, -5)));
        });
        cases.add("rdiv", g -> g.positive(3, 4).rdiv(g.w(4)));
        cases.add("realdiv", g -> new RealDivOp(g.sd, new SDVariable[] {g.x(3, 4), g.positive(1, 4)}, false).outputVariable());
        cases.add("pow", g -> g.sd.math.pow(g.positive(3, 4), g.w(4)));
        cases.add("merge-add", g -> g.sd.math.mergeAdd(g.x(3, 4), g.y(3, 4), g.positive(3, 4)));
        cases.add("merge-average", g -> g.sd.math.mergeAvg(g.x(3, 4), g.y(3, 4), g.positive(3, 4)));
        cases.add("merge-max", g -> g.sd.math.mergeMax(g.x(3, 4), g.y(3, 4), g.positive(3, 4)));

        Map<String, BiFunction<Sketch, SDVariable, SDVariable>> scalars = new LinkedHashMap<>();
        scalars.put("add", (g, x) -> x.add(2.5));
        scalars.put("sub", (g, x) -> x.sub(2.5));
        scalars.put("mul", (g, x) -> x.mul(2.5));
        scalars.put("div", (g, x) -> x.div(2.5));
        scalars.put("rsub", (g, x) -> x.rsub(2.5));
        scalars.put("max", (g, x) -> g.sd.scalarMax(x, 1.5));
        scalars.put("min", (g, x) -> g.sd.scalarMin(x, 1.5));
        scalars.put("floormod", (g, x) -> g.sd.scalarFloorMod(x, 2));
        scalars.put("set", (g, x) -> g.sd.scalarSet(x, 2));
        scalars.put("pow", (g, x) -> x.pow(3));
        scalars.forEach((name, op) -> {
            cases.add(name + "-scalar", g -> op.apply(g, g.x(3, 4)));
            cases.add(name + "-scalar-integers", g -> op.apply(g, g.integers(INT, -9, 10, 3, 4)));
        });
        cases.add("rdiv-scalar", g -> g.positive(3, 4).rdiv(2.5));
        cases.add("add-bytes", g -> g.integers(UBYTE, 100, 256, 3, 4).add(g.integers(UBYTE, 0, 256, 3, 4)));
        cases.add("add-mixed", g -> g.x(3, 4).add(g.integers(INT, -9, 10, 3, 4)));
        // #if M2.1..
        // 1.0.0-beta7 crashes on it.
        cases.add("mod", g -> g.sd.math.mod(g.x(2, 3, 1), g.positive(1, 4)));
        // #else
        cases.add("add-mixed-integers-first", g -> g.integers(INT, -9, 10, 3, 4).add(g.x(3, 4)));
        // #end
        cases.add("mod-integers", g -> g.sd.math.mod(g.integers(INT, -9, 10, 3, 4), g.ints(2, -3, 4, -5)));
        return cases;
    }

    static Sketch.Cases logic() {
        var cases = new Sketch.Cases();
        Map<String, Binary> comparisons = new LinkedHashMap<>();
        comparisons.put("eq", (g, a, b) -> a.eq(b));
        comparisons.put("neq", (g, a, b) -> a.neq(b));
        comparisons.put("lt", (g, a, b) -> a.lt(b));
        comparisons.put("lte", (g, a, b) -> a.lte(b));
        comparisons.put("gt", (g, a, b) -> a.gt(b));
        comparisons.put("gte", (g, a, b) -> a.gte(b));
        comparisons.forEach((name, op) -> {
            cases.add(name, g -> op.apply(g, g.halves(6, 4), g.halves(6, 1)));
            cases.add(name + "-integers", g -> op.apply(g, g.integers(INT, -2, 3, 3, 4), g.ints(0, 1, -1, 2)));
        });
        cases.add("eq-scalar", g -> g.halves(6, 4).eq(0.5));
        cases.add("neq-scalar", g -> g.halves(6, 4).neq(0.5));
        cases.add("lt-scalar", g -> g.halves(6, 4).lt(0.5));
        cases.add("lte-scalar", g -> g.halves(6, 4).lte(0.5));
        cases.add("gt-scalar", g -> g.halves(6, 4).gt(0.5));
        cases.add("gte-scalar", g -> g.halves(6, 4).gte(0.5));
        cases.add("gte-scalar-integers", g -> g.integers(INT, -2, 3, 3, 4).gte(0.5));
        cases.add("eq-nearly", g -> g.y(3, 4).add(1e-6).eq(g.y(3, 4)));
        cases.add("gte-nearly", g -> g.y(3, 4).gte(g.y(3, 4).add(1e-6)));
        cases.add("and", g -> g.sd.math.and(g.flags(3, 4), g.x(3, 4).gt(0)));
        cases.add("or", g -> g.sd.math.or(g.flags(3, 4), g.x(3, 4).gt(0)));
        cases.add("xor", g -> g.sd.math.xor(g.flags(3, 4), g.x(3, 4).gt(0)));
        cases.add("not", g -> new BooleanNot(g.sd, g.flags(3, 4)).outputVariable());
        cases.add("boolean-and", g -> new LogicalAnd(g.sd, g.flags(3, 4), g.flags(1, 4)).outputVariable());
        cases.add("boolean-or", g -> new LogicalOr(g.sd, g.flags(3, 4), g.flags(1, 4)).outputVariable());
        cases.add("boolean-xor", g -> new LogicalXor(g.sd, g.flags(3, 4), g.flags(1, 4)).outputVariable());
        cases.add("is-nan", g -> g.sd.math.isNaN(g.sd.math.log(g.halves(6, 4))));
        cases.add("is-infinite", g -> g.sd.math.isInfinite(g.sd.math.log(g.halves(6, 4))));
        cases.add("is-finite", g -> g.sd.math.isFinite(g.sd.math.log(g.halves(6, 4))));

        for (DataType type : List.of(INT, LONG, BOOL, DOUBLE)) {
            cases.add("cast-to-" + type.name().toLowerCase(), g -> g.halves(6, 4).castTo(type));
        }
        cases.add("cast-flags", g -> g.flags(3, 4).castTo(FLOAT));
        cases.add("cast-bytes", g -> g.integers(UBYTE, 0, 256, 3, 4).castTo(FLOAT).div(255));
        cases.add("cast-to-bytes", g -> g.integers(INT, -300, 300, 3, 4).castTo(BYTE));
        cases.add("clip", g -> g.sd.math.clipByValue(g.x(3, 4), -0.5, 1.25));
        cases.add("clip-by-norm", g -> g.sd.math.clipByNorm(g.x(3, 4), 3.5, 1));
        cases.add("clip-by-whole-norm", g -> g.sd.math.clipByNorm(g.x(3, 4), 2));
        cases.add("select", g -> select(g, g.flags(3, 4), g.x(3, 4), g.y(3, 4)));
        cases.add("select-rows", g -> select(g, g.flags(6), g.halves(6, 4), g.y(6, 4)));
        cases.add("select-integers", g -> select(g, g.flags(3, 4), g.integers(INT, -2, 3, 3, 4), g.integers(INT, -9, 10, 3, 4)));
        // #if M2.1..
        cases.add("where", g -> g.sd.where(g.x(3, 4), g.y(3, 4), g.flags(3, 4)));
        cases.add("clip-by-variables", g -> g.sd.clipByValue(g.x(3, 4), g.sd.constant(-0.5f), g.sd.constant(1.25f)));
        // #end
        return cases;
    }

    private static SDVariable select(Sketch g, SDVariable... operands) {
        return new Select(g.sd, operands).outputVariable();
    }

    static Sketch.Cases functions() {
        var cases = new Sketch.Cases();
        cases.add("abs", g -> g.sd.math.abs(g.x(3, 4)));
        cases.add("abs-integers", g -> g.sd.math.abs(g.integers(INT, -9, 10, 3, 4)));
        cases.add("neg", g -> g.x(3, 4).neg());
        cases.add("sign", g -> g.sd.math.sign(g.halves(6, 4)));
        cases.add("floor", g -> g.sd.math.floor(g.halves(6, 4)));
        cases.add("ceil", g -> g.sd.math.ceil(g.halves(6, 4)));
        cases.add("round", g -> g.sd.math.round(g.halves(6, 4)));
        cases.add("rint", g -> new Rint(g.sd, g.halves(6, 4), false).outputVariable());
        cases.add("square", g -> g.sd.math.square(g.x(3, 4)));
        cases.add("cube", g -> g.sd.math.cube(g.x(3, 4)));
        cases.add("reciprocal", g -> g.sd.math.reciprocal(g.positive(3, 4)));
        cases.add("sqrt", g -> g.sd.math.sqrt(g.positive(3, 4)));
        cases.add("rsqrt", g -> g.sd.math.rsqrt(g.positive(3, 4)));
        cases.add("exp", g -> g.sd.math.exp(g.x(3, 4)));
        cases.add("expm1", g -> g.sd.math.expm1(g.x(3, 4)));
        cases.add("log", g -> g.sd.math.log(g.positive(3, 4)));
        cases.add("log-of-zero", g -> g.sd.math.log(g.mask(3, 4)));
        cases.add("log-base", g -> g.sd.math.log(g.positive(3, 4), 3));
        cases.add("log1p", g -> g.sd.math.log1p(g.positive(3, 4)));
        cases.add("erf", g -> g.sd.math.erf(g.x(3, 4)));
        cases.add("erfc", g -> g.sd.math.erfc(g.x(3, 4)));
        cases.add("sin", g -> g.sd.math.sin(g.x(3, 4)));
        cases.add("cos", g -> g.sd.math.cos(g.x(3, 4)));
        cases.add("tan", g -> g.sd.math.tan(g.y(3, 4)));
        cases.add("asin", g -> g.sd.math.asin(g.y(3, 4)));
        cases.add("acos", g -> g.sd.math.acos(g.y(3, 4)));
        cases.add("atan", g -> g.sd.math.atan(g.x(3, 4)));
        cases.add("sinh", g -> g.sd.math.sinh(g.x(3, 4)));
        cases.add("cosh", g -> g.sd.math.cosh(g.x(3, 4)));
        cases.add("asinh", g -> g.sd.math.asinh(g.x(3, 4)));
        cases.add("acosh", g -> g.sd.math.acosh(g.positive(3, 4).add(1)));
        cases.add("atanh", g -> g.sd.math.atanh(g.y(3, 4).mul(0.9)));
        cases.add("step", g -> g.sd.math.step(g.halves(6, 4), 0.5));
        return cases;
    }

    static Sketch.Cases activations() {
        var cases = new Sketch.Cases();
        cases.add("relu", g -> g.sd.nn.relu(g.x(6, 4), 0));
        cases.add("relu-cutoff", g -> g.sd.nn.relu(g.x(6, 4), 0.75));
        cases.add("relu6", g -> g.sd.nn.relu6(g.x(6, 4).mul(3), 0));
        cases.add("relu6-cutoff", g -> g.sd.nn.relu6(g.x(6, 4).mul(3), 1.5));
        cases.add("leaky-relu", g -> g.sd.nn.leakyRelu(g.x(6, 4), 0.3));
        cases.add("crelu", g -> g.sd.nn.cReLU(g.x(2, 3, 4)));
        cases.add("prelu", g -> g.sd.nn.prelu(g.x(2, 3, 4), g.w(3), 2));
        cases.add("prelu-of-channels", g -> g.sd.nn.prelu(g.x(2, 2, 3, 4), g.w(4), 1, 2));
        cases.add("elu", g -> g.sd.nn.elu(g.x(6, 4)));
        cases.add("selu", g -> g.sd.nn.selu(g.x(6, 4)));
        cases.add("gelu", g -> g.sd.nn.gelu(g.x(6, 4)));
        cases.add("precise-gelu", g -> g.sd.nn.preciseGelu(g.x(6, 4)));
        cases.add("sigmoid", g -> g.sd.nn.sigmoid(g.x(6, 4)));
        cases.add("hard-sigmoid", g -> g.sd.nn.hardSigmoid(g.x(6, 4)));
        cases.add("log-sigmoid", g -> g.sd.nn.logSigmoid(g.x(6, 4)));
        cases.add("tanh", g -> g.sd.nn.tanh(g.x(6, 4)));
        cases.add("hard-tanh", g -> g.sd.nn.hardTanh(g.x(6, 4)));
        cases.add("rational-tanh", g -> g.sd.math.rationalTanh(g.x(6, 4)));
        cases.add("rectified-tanh", g -> g.sd.math.rectifiedTanh(g.x(6, 4)));
        cases.add("softplus", g -> g.sd.nn.softplus(g.x(6, 4)));
        cases.add("softsign", g -> g.sd.nn.softsign(g.x(6, 4)));
        cases.add("swish", g -> g.sd.nn.swish(g.x(6, 4)));
        cases.add("mish", g -> new Mish(g.sd, g.x(6, 4), false).outputVariable());
        cases.add("softmax", g -> g.sd.nn.softmax(g.x(2, 3, 4)));
        cases.add("log-softmax", g -> g.sd.nn.logSoftmax(g.x(6, 4)));
        cases.add("log-softmax-of-three", g -> g.sd.nn.logSoftmax(g.x(2, 3, 4)));
        for (int axis : new int[] {0, 1, -1}) {
            cases.add("softmax-along" + axis, g -> g.sd.nn.softmax(g.x(2, 3, 4), axis));
            cases.add("log-softmax-along" + axis, g -> g.sd.nn.logSoftmax(g.x(2, 3, 4), axis));
        }
        // #if M2.1..
        // It keeps everything, since DL4J drops at random even in output().
        cases.add("dropout", g -> g.sd.nn.dropout("dropped", g.x(6, 4), 1));
        // #end
        return cases;
    }

    static Sketch.Cases reductions() {
        var cases = new Sketch.Cases();
        Map<String, Reduction> reductions = new LinkedHashMap<>();
        reductions.put("sum", (g, x, keeps, axes) -> g.sd.sum(x, keeps, axes));
        reductions.put("mean", (g, x, keeps, axes) -> g.sd.mean(x, keeps, axes));
        reductions.put("min", (g, x, keeps, axes) -> g.sd.min(x, keeps, axes));
        reductions.put("max", (g, x, keeps, axes) -> g.sd.max(x, keeps, axes));
        reductions.put("prod", (g, x, keeps, axes) -> g.sd.prod(x, keeps, axes));
        reductions.put("variance", (g, x, keeps, axes) -> g.sd.variance(x, false, keeps, axes));
        reductions.put("sample-variance", (g, x, keeps, axes) -> g.sd.variance(x, true, keeps, axes));
        reductions.put("deviation", (g, x, keeps, axes) -> g.sd.standardDeviation(x, false, keeps, axes));
        reductions.put("sample-deviation", (g, x, keeps, axes) -> g.sd.standardDeviation(x, true, keeps, axes));
        reductions.put("norm1", (g, x, keeps, axes) -> g.sd.norm1(x, keeps, axes));
        reductions.put("norm2", (g, x, keeps, axes) -> g.sd.norm2(x, keeps, axes));
        reductions.put("norm-max", (g, x, keeps, axes) -> g.sd.normmax(x, keeps, axes));
        reductions.put("squared-norm", (g, x, keeps, axes) -> g.sd.squaredNorm(x, keeps, axes));
        reductions.put("argmax", (g, x, keeps, axes) -> g.sd.argmax(x, keeps, axes));
        reductions.put("argmin", (g, x, keeps, axes) -> g.sd.argmin(x, keeps, axes));
        reductions.forEach((name, op) -> {
            cases.add(name + "-of-all", g -> op.apply(g, g.x(2, 3, 4), false, new int[0]));
            cases.add(name + "-of-last", g -> op.apply(g, g.x(2, 3, 4), false, new int[] {-1}));
            cases.add(name + "-kept", g -> op.apply(g, g.x(2, 3, 4), true, new int[] {0, 2}));
        });
        cases.add("sum-of-all-kept", g -> g.sd.sum(g.x(2, 3, 4), true));
        cases.add("sum-integers", g -> g.integers(INT, -9, 10, 3, 4).sum(1));
        cases.add("max-integers", g -> g.integers(INT, -9, 10, 3, 4).max(0));
        cases.add("mean-integers", g -> g.integers(INT, -9, 10, 3, 4).mean(1));
        cases.add("argmax-of-ties", g -> g.mask(6, 4).argmax(1));
        cases.add("argmin-of-ties", g -> g.mask(6, 4).argmin(1));
        cases.add("variance-of-one", g -> g.sd.variance(g.x(2, 3, 1), true, 2));
        cases.add("all", g -> g.sd.all(g.flags(6, 2), 1));
        cases.add("any", g -> g.sd.any(g.flags(6, 2), 1));
        cases.add("log-sum-exp", g -> g.sd.math.logSumExp(g.x(2, 3, 4), 1));
        cases.add("cumsum", g -> g.sd.cumsum(g.x(2, 3, 4), false, false, 1));
        cases.add("cumsum-exclusive-reversed", g -> g.sd.cumsum(g.x(2, 3, 4), true, true, 2));
        // #if M2.1..
        cases.add("mean-by-variable", g -> g.sd.mean(g.x(2, 3, 4), g.ints(0, 2), true));
        cases.add("sum-by-variable", g -> g.sd.math.sum(g.x(2, 3, 4), g.ints(1), false));
        cases.addAll("moments", g -> g.sd.math.moments(g.x(2, 3, 4), new int[] {0, 2}, false));
        cases.addAll("moments-kept", g -> g.sd.math.moments(g.x(2, 3, 4), new int[] {1}, true));
        // #else
        cases.addAll("moments", g -> g.sd.math.moments(g.x(2, 3, 4), 0, 2));
        // #end
        return cases;
    }

    static Sketch.Cases products() {
        var cases = new Sketch.Cases();
        cases.add("mmul", g -> g.x(3, 4).mmul(g.w(4, 2)));
        cases.add("mmul-left-transposed", g -> g.sd.mmul(g.x(3, 4), g.w(3, 2), true, false, false));
        cases.add("mmul-right-transposed", g -> g.sd.mmul(g.x(3, 4), g.w(2, 4), false, true, false));
        cases.add("mmul-result-transposed", g -> g.sd.mmul(g.x(3, 4), g.w(4, 2), false, false, true));
        cases.add("mmul-batches", g -> g.sd.mmul(g.x(2, 3, 4), g.y(2, 5, 4), false, true, false));
        cases.add("mmul-vector", g -> g.x(3, 4).mmul(g.w(4)));
        cases.add("linalg-mmul", g -> g.sd.linalg.mmul(g.x(3, 4), g.w(4, 2)));
        cases.add("tensor-mmul", g -> g.sd.tensorMmul(g.x(2, 3, 4), g.w(4, 5), new int[] {2}, 0));
        cases.add("dot", g -> g.sd.dot(g.x(3, 4), g.y(3, 4), 1));
        cases.add("linear", g -> g.sd.nn.linear(g.x(3, 4), g.w(4, 2), g.w(2)));
        cases.add("linear-square", g -> g.sd.nn.linear(g.x(3, 4), g.w(4, 4), g.w(4)));
        cases.add("relu-layer", g -> g.sd.nn.reluLayer(g.x(3, 4), g.w(4, 2), g.w(2)));
        cases.add("bias-add", g -> g.sd.nn.biasAdd(g.x(3, 4), g.w(4), false));
        cases.add("bias-add-channels-first", g -> g.sd.nn.biasAdd(g.x(2, 2, 3, 4), g.w(2), true));
        cases.add("bias-add-channels-last", g -> g.sd.nn.biasAdd(g.x(2, 2, 3, 4), g.w(4), false));
        return cases;
    }
}
// #end
