//! The figures that eclose draws, as SVG.
