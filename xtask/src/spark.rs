//! DL4J's Spark module, which judges the tests of `nd4py.spark`.

use std::fs;

use anyhow::Result;

use crate::dl4j::{PLATFORM, project, resolve};
use crate::shell::{root, work_folder};

/// The variable through which the tests get [`judge`].
pub const JUDGE_VARIABLE: &str = "ND_SPARK_JUDGE";

const RELEASE: &str = "1.0.0-M2";
/// The newest for the Scala that DL4J was built with.
const SPARK: &str = "3.5.10";

/// The command that runs `SparkJudge.java`, as a list in JSON.
pub fn judge() -> Result<String> {
    let folder = work_folder("dl4j/spark");
    fs::create_dir_all(&folder)?;
    let class_path = resolve(&pom(), &folder)?;

    let mut command =
        ["java", "-XX:TieredStopAtLevel=1", "-cp", &class_path].map(String::from).to_vec();
    for package in ["java.lang", "java.lang.invoke", "java.nio", "java.util", "sun.nio.ch"] {
        command.push(format!("--add-opens=java.base/{package}=ALL-UNNAMED"));
    }
    command.push(root().join("xtask/java-spark/SparkJudge.java").display().to_string());
    Ok(serde_json::to_string(&command)?)
}

fn pom() -> String {
    let dependencies = [
        ("org.apache.spark", "spark-core_2.12", SPARK, ""),
        ("org.nd4j", "nd4j-native", RELEASE, ""),
        ("org.nd4j", "nd4j-native", RELEASE, PLATFORM),
        ("org.deeplearning4j", "dl4j-spark_2.12", RELEASE, ""),
    ];
    let dependencies = dependencies.map(|(group, name, version, classifier)| {
        format!(
            "<dependency><groupId>{group}</groupId><artifactId>{name}</artifactId><version>{version}</version><classifier>{classifier}</classifier></dependency>\n"
        )
    });
    project(&dependencies.concat())
}
