mod methods;
mod properties;
mod puzzles;
