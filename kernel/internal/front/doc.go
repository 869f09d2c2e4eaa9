// Package front is the one front end of Go cells. It decides what a cell means and
// whether it is valid, given the cells before it. It runs nothing and imports nothing
// that could: the interpreter, %%native, %%kernel and export are its back ends.
//
// A [Scope] holds what earlier cells have declared. A back end has it check a cell,
// translates the resulting [Cell], and then settles it:
//
//	c, err := scope.Check(code, number, line)
//	... translate c.Files, with c.Info; on failure, c.Abandon() ...
//	variables := c.Commit()
//	... scope.Declare(d) for each of those, once it has its value ...
//
// # An example
//
// Say that an earlier cell has declared n := 1, and this one is
//
//	n := n + 1
//	func twice() int { return 2 * n }
//	fmt.Sprint(twice())
//
// That is neither a Go file nor a function's body. These passes, each in the file of
// its name, make a package of it.
//
// Split copies the text twice, and blanks the statements in one copy and the
// declarations in the other, so every offset keeps its meaning. Parse applies the
// limits, and makes a file of each copy. The statements become the body of a function.
//
// Redeclare drops the types that the cell declares just as the scope has them, so that
// running a cell again doesn't make them new types.
//
// Hoist follows the declaration of each variable with a copy of it, and result passes
// the last expression to a function. Names with a middle dot are the front end's own.
//
//	func ·statements() {
//		n := n + 1
//		n = n
//		·result(fmt.Sprint(twice()))
//	}
//	func twice() int { return 2 * n }
//
// Check runs go/types once. The scope encloses the package, so n + 1 reads the earlier
// n, and autoimport has put fmt there too. When the statements have been checked, their
// variables join the package, so twice finds the new n.
//
// Bind finds the [Entity] of each variable and function. Both n are ints, so they are
// one entity, which is how functions of earlier cells come to see the new value. The
// local n is then used only to initialise that entity, and every other n means the entity:
//
//	n := n + 1
//	n·new = n
//	·result(fmt.Sprint(twice()))
//
// # Edits
//
// The kernel brackets each cell with [Scope.Begin] and [Run.End], and the scope then keeps
// a ledger of what each declaration uses. From it [Run.Renew] declares the dependents of
// an edited cell again, and [Run.Used] and [Run.LeftBehind] describe what is stale.
//
// # Back ends
//
// A back end that compiles trees takes [Cell.Files], which are now an ordinary
// type-checked package. One that edits text takes [Cell.Text], with the
// [Cell.Declarations] and [Cell.Statements] as they were written. One that must compile all
// that the cell calls takes [Cell.Bodies].
package front
