// Package kernel is the supervisor: it runs cells in a worker process, collects
// their output, and replaces the worker when it dies.
//
// [Start] returns a [Supervisor] that is driven by method calls. [Serve] puts one
// behind Jupyter's sockets. The worker is the running program, executed again, so
// a program that uses either must call [RunIfWorker] first in main or TestMain.
package kernel
