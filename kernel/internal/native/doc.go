// Package native compiles Go with the toolchain and loads it into the running
// process as a plugin, so that it shares memory with interpreted cells.
//
// [Cell] does that for a %%native cell. A [Compiler] does it for ordinary cells
// that import a third-party module or use generic API that the binary lacks. A package
// of the module that the notebook lies in (project.go) is compiled as a copy: see [Local].
//
// A plugin loads only if every package that it shares with the binary was compiled
// from the same files, in the same place, by the same compiler with the same flags.
// The binary's build information says what those were.
package native
