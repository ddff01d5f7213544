// Command client calls a running `knight serve`.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "knight/v1"
)

func main() {
	address := flag.String("address", "127.0.0.1:50051", "where the server listens")
	flag.Parse()
	if err := run(*address); err != nil {
		log.Fatal(err)
	}
}

func run(address string) error {
	// Every grpc-go 1.x has Dial. From 1.63 on, NewClient with insecure.NewCredentials is preferred.
	conn, err := grpc.Dial(address, grpc.WithInsecure())
	if err != nil {
		return err
	}
	defer conn.Close()
	client := pb.NewKnightServiceClient(conn)
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	d4, small := &pb.Square{Name: "D4"}, &pb.Board{Size: proto.Int64(3)}

	route, err := client.FindPath(ctx, &pb.FindPathRequest{Start: d4, Target: &pb.Square{Name: "G7"}})
	if err != nil {
		return fmt.Errorf("finding a path: %w", err)
	}
	var names []string
	for _, square := range route.GetPath() {
		names = append(names, square.GetName())
	}
	fmt.Printf("path: %s (%d moves)\n", strings.Join(names, " "), route.GetMoves())

	duel, err := client.BuildDuelBoard(ctx, &pb.BuildDuelBoardRequest{Board: small})
	if err != nil {
		return fmt.Errorf("building a duel board: %w", err)
	}
	fmt.Printf("duel: %s (%d duels)\n", strings.Join(duel.GetGrid(), "/"), duel.GetDuels())

	walk := &pb.StreamLayersRequest{Board: small, Start: &pb.Square{Name: "A1"}, Steps: proto.Int64(3)}
	if err := printLayers(ctx, client, walk); err != nil {
		return fmt.Errorf("streaming layers: %w", err)
	}

	_, err = client.FindPath(ctx, &pb.FindPathRequest{Start: d4, Target: &pb.Square{Name: "Z9"}})
	if status.Code(err) == codes.InvalidArgument {
		fmt.Println("bad request:", status.Convert(err).Message())
		return nil
	}
	return err
}

func printLayers(ctx context.Context, client pb.KnightServiceClient, request *pb.StreamLayersRequest) error {
	layers, err := client.StreamLayers(ctx, request)
	if err != nil {
		return err
	}
	for {
		layer, err := layers.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		fmt.Printf("step %d: survival %g\n", layer.GetStep(), layer.GetSurvival())
	}
}
