//! The library's hints, worded with this command's flags.

use nd_files::nd_core::{Hint, Setting};

/// `--decimal comma reads it as one column`
pub fn word(hint: &Hint) -> String {
    let option = match hint.setting() {
        // These are flags of another command than the one that met the fault.
        Setting::Salvage => "`nd convert --salvage`".to_owned(),
        Setting::StripUpdater => "`nd model edit --strip-updater`".to_owned(),
        Setting::Weights => "`nd model pack`".to_owned(),
        setting => format!("--{}", flag(setting)),
    };
    match hint.value() {
        Some(value) => format!("{option} {value} {}", hint.effect()),
        None => format!("{option} {}", hint.effect()),
    }
}

fn flag(setting: Setting) -> String {
    match setting {
        Setting::Limit => "max".to_owned(),
        _ => setting.name().replace('_', "-"),
    }
}

#[cfg(test)]
mod tests {
    use clap::{Command, CommandFactory};

    use super::*;

    fn has_flag(command: &Command, name: &str) -> bool {
        command.get_arguments().any(|argument| argument.get_long() == Some(name))
            || command.get_subcommands().any(|subcommand| has_flag(subcommand, name))
    }

    #[test]
    fn every_setting_has_a_flag() {
        for &setting in Setting::ALL {
            assert!(has_flag(&crate::Nd::command(), &flag(setting)), "{setting:?}");
        }
    }
}
