// Package clock gives the goroutines of a program one modelled time, which doesn't
// depend on how Go schedules them.
//
// Go code takes no modelled time; only calls do. So the clock keeps one rule: time
// may pass only when nobody can still make a call at the present time.
//
// # An example
//
//	wg.Go(func() { gpu.Work(3 * ms) })               // A
//	wg.Go(func() { prepare(); gpu.Work(1 * ms) })    // B
//	wg.Wait()                                        // the cell
//
// A's call arrives first, in [Clock.Do]. The clock has no goroutine of its own, so A
// becomes the stepper: the one goroutine that may touch the model. But B is still in
// prepare, and A waits (quiet.go). Had it gone on, B's work would start at 3 ms in
// this run and at 0 in the next.
//
// B's call arrives, and the cell has stopped in wg.Wait: the program is quiet. A sorts
// the two calls, since the order of their arrival was luck, issues both at time 0, and
// steps the model until one returns. That is B's, at 1 ms. A lets B go, stops being the
// stepper, and waits for its own call. Only one goroutine is let go at a time, so
// whatever B does next with channels and locks happens in the same order in every run.
//
// If B made another call, it would be the next stepper. It ends instead, so a timer's
// goroutine steps the model to 3 ms and lets A go. The cell wakes up at 3 ms.
//
// # Participants
//
// A participant is a goroutine that says when it starts, waits and ends, through [Run],
// [Go], [Wait] and [Sleep] (participant.go). Every goroutine of a cell is one, by way of
// the interpreter. Whatever may make a call and is no running goroutine, such as another
// process, takes part through [Hold].
//
// Compiled code announces nothing. Its goroutines are strangers, and it can also block
// or wake a participant unseen. So the last word on whether anything runs belongs to the
// Go scheduler's counters (scheduler.go), and the participants say how much of that
// matters. Neither is read goroutine by goroutine: a call costs the same whether ten or a
// million others are parked.
//
// Real time decides one thing only: when to stop waiting for a goroutine that never
// stops, and to count it as background work.
package clock
