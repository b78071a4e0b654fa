//! The names of ND4J's legacy operations, which a file may give only by family and number.

type Names = &'static [(i64, &'static str)];

#[rustfmt::skip]
const FAMILIES: [(u8, Names); 17] = [
    (0, &[(1, "sqrt"), (3, "rsqrt")]),
    (1, &[
        (0, "abs"), (1, "sign"), (3, "neg"), (4, "round"), (5, "timesoneminus"), (6, "cube"),
        (7, "oneminus"), (11, "Reciprocal"), (12, "square"), (17, "ceil"), (18, "floor"),
    ]),
    (2, &[(1, "isinf"), (2, "isnan"), (3, "isfinite"), (5, "match_condition_transform"), (7, "bool_not")]),
    (3, &[
        (22, "cos"), (23, "exp"), (24, "log"), (25, "setrange"), (26, "sigmoid"), (27, "sin"),
        (28, "softplus"), (29, "tanh"), (30, "acos"), (31, "asin"), (32, "atan"), (33, "hardtanh"),
        (34, "softsign"), (35, "elu"), (36, "hard_sigmoid"), (37, "rational_tanh"),
        (38, "rectified_tanh"), (39, "sinh"), (40, "cosh"), (41, "tan"), (42, "selu"), (43, "swish"),
        (44, "log1p"), (45, "erf"), (46, "acosh"), (47, "asinh"), (48, "rint"), (49, "logsigmoid"),
        (50, "erfc"), (51, "expm1"), (52, "atanh"), (53, "gelu"), (55, "precise_gelu"), (57, "mish"),
    ]),
    (4, &[(0, "old_assign"), (1, "ismax")]),
    (5, &[
        (0, "reduce_mean"), (1, "amean"), (2, "reduce_norm1"), (3, "reduce_norm2"),
        (4, "reduce_normmax"), (7, "reduce_sqnorm"), (8, "entropy"), (9, "logentropy"),
        (10, "shannonentropy"),
    ]),
    (6, &[
        (0, "reduce_sum"), (1, "reduce_max"), (2, "reduce_min"), (3, "reduce_prod"), (4, "asum"),
        (5, "amax"), (6, "amin"),
    ]),
    (7, &[(0, "countNonZero"), (1, "countZero"), (2, "match_condition")]),
    (8, &[(0, "any"), (1, "all"), (4, "hasnan"), (5, "hasinf")]),
    (9, &[(0, "imax"), (1, "imin"), (2, "iamax"), (3, "iamin"), (4, "first_index"), (5, "last_index")]),
    (10, &[
        (0, "add_scalar"), (1, "sub_scalar"), (2, "mul_scalar"), (3, "div_scalar"),
        (4, "rdiv_scalar"), (5, "rsub_scalar"), (6, "max_scalar"), (13, "scalar_min"),
        (14, "set_scalar"), (17, "remainder_scalar"), (18, "fmod_scalar"), (31, "pow"),
        (35, "leakyrelu"), (37, "replace_nans"), (38, "log_x"), (39, "relu"), (40, "relu6"),
        (41, "step"),
    ]),
    (11, &[
        (0, "equals_scalar"), (1, "greaterthan_scalar"), (2, "lessthan_scalar"), (3, "eps_scalar"),
        (4, "greaterthanorequal_scalar"), (6, "notequals_scalar"), (11, "lessthanorequal_scalar"),
    ]),
    (15, &[(7, "and"), (8, "or"), (9, "xor")]),
    (16, &[
        (0, "manhattan"), (1, "euclidean"), (2, "cosinesimilarity"), (3, "dot"),
        (4, "equals_with_eps"), (5, "cosinedistance"), (6, "jaccarddistance"), (7, "hammingdistance"),
    ]),
    (17, &[(0, "var"), (1, "std")]),
    (20, &[
        (0, "distribution_uniform"), (1, "dropout"), (2, "dropout_inverted"),
        (6, "distribution_gaussian"), (7, "distribution_bernoulli"), (12, "alpha_dropout"),
    ]),
    (119, &[
        (30, "switch"), (60, "merge"), (70, "loop_cond"), (80, "next_iteration"), (90, "exit"),
        (100, "enter"),
    ]),
];

/// The name that DL4J would have written, or else the two numbers.
pub(super) fn name(family: u8, number: i64) -> String {
    let names = FAMILIES.iter().filter(|(code, _)| *code == family).flat_map(|(_, names)| *names);
    let mut matching = names.filter(|(code, _)| *code == number);
    matching.next().map_or_else(|| format!("{family}:{number}"), |(_, name)| (*name).to_owned())
}

#[cfg(test)]
mod tests {
    use super::name;

    #[test]
    fn a_number_counts_within_its_family() {
        assert_eq!([name(3, 29), name(10, 39), name(3, 39)], ["tanh", "relu", "sinh"]);
        assert_eq!(name(21, -5), "21:-5");
    }
}
