package main

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"sync"
	"time"

	"github.com/skillregistry/skill-registry/skill"
)

// keepResults is how long a finished job can still be read.
const keepResults = 10 * time.Minute

// jobs are the executions that run in the background.
type jobs struct {
	mu   sync.Mutex
	byID map[string]*skill.InvocationResponse
}

func (j *jobs) start(skillID string, work func() any) skill.InvocationResponse {
	first := accepted(skillID)
	execution := first
	execution.Status = skill.Running
	j.locked(func() { j.byID[first.ExecutionID] = &execution })
	go func() {
		output := work()
		j.locked(func() { complete(&execution, output) })
		time.Sleep(keepResults)
		j.locked(func() { delete(j.byID, first.ExecutionID) })
	}()
	return first
}

func (j *jobs) locked(do func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	do()
}

// status leaves the output to result, as a provider of large outputs would.
func (j *jobs) status(r *http.Request) (any, error) {
	execution, err := j.find(r.PathValue("id"))
	execution.Output = nil
	return execution, err
}

func (j *jobs) result(r *http.Request) (any, error) { return j.find(r.PathValue("id")) }

func (j *jobs) find(id string) (skill.InvocationResponse, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if execution, ok := j.byID[id]; ok {
		return *execution, nil
	}
	return skill.InvocationResponse{}, skill.NewError(skill.CodeNotFound, "there is no such execution", nil)
}

func accepted(skillID string) skill.InvocationResponse {
	now := timestamp()
	return skill.InvocationResponse{
		ExecutionID: rand.Text(), Status: skill.Accepted, SkillID: skillID,
		Timestamps: skill.Timestamps{CreatedAt: now, UpdatedAt: now},
	}
}

func complete(execution *skill.InvocationResponse, output any) {
	now := timestamp()
	execution.Status, execution.Timestamps.UpdatedAt, execution.Timestamps.CompletedAt = skill.Completed, now, &now
	execution.Output, _ = json.Marshal(output) // counts and words always encode
}

func timestamp() string { return time.Now().UTC().Format(time.RFC3339) }
