// Package repocheck holds the tests whose subject is the repository as a whole: the
// exported API stays compatible with the last release, and the manual's links resolve.
//
// The released API is kept in testdata, so the check needs no git history. At a
// release, record the new one and commit it:
//
//	make api-baseline
package repocheck
