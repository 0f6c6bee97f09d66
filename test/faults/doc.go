// Package faults holds tests only. They run the registry's real binary and real PostgreSQL
// processes, break them, and check what docs/guides/recovery.md promises. They need Linux.
//
// The files main, process, postgres, replica, proxy, load and model are the rig. Each other file
// is one kind of fault.
package faults
