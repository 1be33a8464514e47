package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"kindred.dev/kindred/engine/similarity"
)

// table is one neighbour table to time.
type table struct {
	input input
	// measure may be followed by further flags.
	mode, measure string
	k             int
}

// compare prints the neighbours step of each table beside the peer's cosine.
func compare(ctx context.Context, tables ...table) error {
	header("data", "mode", "measure", "k", "seconds", "peak MiB", "peer", "seconds", "peak MiB", "ratio")
	for _, t := range tables {
		name, path, err := t.input.file()
		if err != nil {
			return err
		}
		flags := fmt.Sprintf("--no-evaluate --ranking sum --mode %s --k %d --similarity %s", t.mode, t.k, t.measure)
		ours, err := kindredBuild(ctx, path, strings.Fields(flags)...)
		if err != nil {
			return err
		}
		cells := []string{name, t.mode, t.measure, strconv.Itoa(t.k), figure(ours.Seconds.Neighbours), fmt.Sprint(ours.peakMiB)}
		switch peer, err := peerBuild(ctx, peerJob{path, t.mode, t.k}); {
		case errors.Is(err, context.DeadlineExceeded):
			row(append(cells, "stopped", "over "+figure(peerTimeout.Seconds()), "", "")...)
		case err != nil:
			return err
		default:
			row(append(cells, peer.Peer, figure(peer.Seconds.Neighbours), fmt.Sprint(peer.peakMiB), ratio(peer.Seconds.Neighbours, ours.Seconds.Neighbours))...)
		}
	}
	return nil
}

func neighbours(ctx context.Context) error {
	return compare(ctx,
		table{small, "item", "cosine", 100}, table{small, "user", "cosine", 100},
		table{sparse, "item", "cosine", 100}, table{sparse, "user", "cosine", 100},
		table{large, "item", "cosine", 100}, table{large, "item", "jaccard", 100}, table{large, "item", "gravity", 100})
}

// learned prints the time of learned weights beside that of the peer's plain table.
func learned(ctx context.Context) error {
	return compare(ctx, table{small, "item", "cosine --weights learned", 200}, table{large, "item", "cosine --weights learned", 200})
}

// shops times the sparse shapes that shops' data has.
func shops(ctx context.Context) error {
	// No table reads the catalogue. It is written for builds of the whole shop.
	if _, _, err := largeShopCatalog.file(); err != nil {
		return err
	}
	return compare(ctx,
		table{sparse, "item", "cosine", 100}, table{sessions, "item", "cosine", 100},
		table{longTail, "item", "cosine --values raw", 100}, table{largeShop, "item", "cosine", 100})
}

func shapes(ctx context.Context) error {
	return compare(ctx,
		table{continuous, "item", "cosine", 100}, table{large, "item", "cosine", 1000}, table{large, "user", "cosine", 100},
		table{manyUsers, "item", "cosine", 100}, table{manyUsers, "user", "cosine", 100},
		table{fullyRated, "item", "cosine", 100}, table{fullyRated, "user", "cosine", 100}, table{withBot, "item", "cosine", 100})
}

// measures prints every measure's neighbours step, and its ratio to the peer's cosine.
func measures(ctx context.Context) error {
	columns := []table{{input: small, mode: "item"}, {input: small, mode: "user"}, {input: large, mode: "item"}}
	titles, paths, peers := []string{"measure"}, []string{}, []float64{}
	for _, column := range columns {
		name, path, err := column.input.file()
		if err != nil {
			return err
		}
		peer, err := peerBuild(ctx, peerJob{path, column.mode, 100})
		if err != nil {
			return err
		}
		titles = append(titles, fmt.Sprintf("%s, %s (%s: %s s)", name, column.mode, peer.Peer, figure(peer.Seconds.Neighbours)))
		paths, peers = append(paths, path), append(peers, peer.Seconds.Neighbours)
	}
	header(titles...)
	for _, measure := range similarity.Names() {
		cells := []string{measure}
		for i, column := range columns {
			ours, err := kindredBuild(ctx, paths[i], "--no-evaluate", "--ranking", "sum", "--mode", column.mode, "--similarity", measure)
			switch {
			case refused(err):
				cells = append(cells, "refused")
			case err != nil:
				return err
			default:
				cells = append(cells, fmt.Sprintf("%s s, %s", figure(ours.Seconds.Neighbours), ratio(peers[i], ours.Seconds.Neighbours)))
			}
		}
		row(cells...)
	}
	return nil
}

// steps prints each step of a build, from file to revision. The peer's ratio is to the blend.
func steps(ctx context.Context, inputs ...input) error {
	header("data", "program", "read", "evaluate", "blend", "neighbours", "write", "whole", "peak MiB")
	for _, in := range inputs {
		name, path, err := in.file()
		if err != nil {
			return err
		}
		var t timing
		for _, ranking := range []string{"sum", "blend"} {
			if t, err = kindredBuild(ctx, path, "--ranking", ranking); err != nil {
				return err
			}
			s := t.Seconds
			row(name, ranking, figure(s.Read), figure(s.Evaluate), figure(s.Blend), figure(s.Neighbours), figure(s.Write), figure(t.wall), fmt.Sprint(t.peakMiB))
		}
		if in.name == huge.name {
			continue // the peer would need more memory than most machines have
		}
		peer, err := peerBuild(ctx, peerJob{path, "item", 100})
		if err != nil {
			return err
		}
		s := peer.Seconds
		whole := fmt.Sprintf("%s (%s)", figure(s.Read+s.Neighbours), ratio(s.Read+s.Neighbours, t.wall))
		row(name, peer.Peer, figure(s.Read), "", "", figure(s.Neighbours), "", whole, fmt.Sprint(peer.peakMiB))
	}
	return nil
}
