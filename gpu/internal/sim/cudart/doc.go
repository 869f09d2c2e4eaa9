// Package cudart is the CUDA runtime of whole C++ programs on the simulator.
//
// Package cpu builds a program twice: for the device, like any other source, and for the host, with
// the headers and the small library in client/. The host's side runs as a process of its own, so it
// can crash or be killed. Each of its threads has a socket to a goroutine here, and each run has a
// simulated device to itself, as a process has a context on a card.
//
// Take cudaMemcpy(d, h, 400, cudaMemcpyHostToDevice), where h came from malloc.
//
//  1. The library sends the function's number, its arguments as words, and the return addresses on its stack.
//  2. thread.go finds the user's line among those, and calls the function that calls.go lists.
//  3. copy.go checks the arguments as CUDA does. It finds d among the allocations (memory.go) and not
//     h, which is therefore pageable. So it orders the library to send the 400 bytes (wire.go).
//  4. work.go gives the copy to the simulator, or to a graph that is being captured, and tells a running trace.
//  5. The reply holds the error code and the modelled time, which the program's clocks now show.
//
// Device memory is one file, which the program maps with no access. Pinned and managed memory lie in
// it too, and are opened to the program, so both sides have the same bytes at the same address.
//
// A call holds context.mu, except while the device or the program keeps it waiting. It fails by
// panicking with a *failure, whose code the program gets.
package cudart
