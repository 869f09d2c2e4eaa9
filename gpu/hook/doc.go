// Package hook joins the gpu packages to a program that hosts them, such as the
// notebook kernel. The host says which cell and line is running, asks for
// interrupts, and listens for progress and results; gpu knows nothing else of it.
//
// Experiments have no use for this package. It is exported only because the host
// lives outside gpu/, and it may change in any release.
package hook
