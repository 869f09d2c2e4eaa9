// Package protocol is Jupyter as seen from a kernel: the messages of version 5.4,
// their signatures, the five ZeroMQ sockets, and the notebook file. It knows
// nothing of Go cells or GPUs.
//
// The sockets are built on zmq4.Conn, with an accept loop and queues of their
// own, so that no client can crash the process or hold up another client.
package protocol
