package client_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/skillregistry/skill-registry/client"
	"github.com/skillregistry/skill-registry/skill"
	"github.com/skillregistry/skill-registry/wire"
)

func Example() {
	ctx := context.Background()
	c, err := client.New("http://127.0.0.1:8080", client.WithToken(os.Getenv("REGISTRY_TOKEN")))
	if err != nil {
		log.Fatal(err)
	}
	list, err := c.Search(ctx, client.Query{Text: "weather forecast", Types: []skill.CapabilityType{skill.API}, Limit: 5})
	if err != nil {
		log.Fatal(err)
	}
	for _, entry := range list.Skills {
		release, err := c.Get(ctx, entry.ID, client.GetOptions{Version: entry.Version})
		if err != nil {
			log.Fatal(err)
		}
		descriptor, err := skill.Parse(release.Descriptor)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(descriptor.ID, release.Status, descriptor.Endpoint.URL)
	}
}

func ExampleClient_Publish() {
	c, err := client.New("http://127.0.0.1:8080", client.WithToken(os.Getenv("REGISTRY_TOKEN")))
	if err != nil {
		log.Fatal(err)
	}
	descriptor, err := os.ReadFile("skill.json")
	if err != nil {
		log.Fatal(err)
	}
	published, err := c.Publish(context.Background(), descriptor, client.PublishOptions{Strict: []wire.WarningCode{wire.WarnBreakingChange}})
	refusal, _ := errors.AsType[*skill.Error](err)
	switch {
	case errors.Is(err, skill.CodeValidation):
		for _, field := range refusal.Fields() {
			fmt.Println(field.Path, field.Message)
		}
	case errors.Is(err, skill.CodeConflict):
		fmt.Println("conflict:", refusal.Reason())
	case err != nil:
		log.Fatal(err)
	default:
		fmt.Println(published.DescriptorURL)
	}
}

func ExampleClient_Follow() {
	c, err := client.New("http://127.0.0.1:8080")
	if err != nil {
		log.Fatal(err)
	}
	index := map[string]skill.IndexEntry{}
	for update, err := range c.Follow(context.Background(), "") {
		if err != nil {
			log.Print(err) // the loop ends by itself, unless a retry can help
			continue
		}
		if update.Reset {
			clear(index)
		}
		for _, change := range update.Changes {
			switch change.Op {
			case wire.OpUpsert:
				index[change.ID] = *change.Entry
			case wire.OpRemove:
				delete(index, change.ID)
			}
		}
	}
}
