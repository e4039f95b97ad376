//! The roles that the jury's programs can have.

use std::fmt;

/// What a program that the judge relies on is for. It is shown as the word that messages use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It decides whether an output is right.
    Checker,
    /// It talks to a solution.
    Interactor,
    /// It talks to the copies of a solution in a communication task.
    Manager,
    /// It writes an input.
    Generator,
    /// It decides whether an input is valid.
    Validator,
    /// It writes the answers.
    Reference,
    /// It is the reference of a Polygon package, where it is called the main solution.
    MainSolution,
}

impl fmt::Display for Role {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Checker => "checker",
            Self::Interactor => "interactor",
            Self::Manager => "manager",
            Self::Generator => "generator",
            Self::Validator => "validator",
            Self::Reference => "reference",
            Self::MainSolution => "main solution",
        })
    }
}
