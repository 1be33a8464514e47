// Package sample generates the ratings and the events of a hobby shop. Each customer has one hobby, which
// their id names, so a good recommendation can be told from a bad one at a glance.
package sample

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
)

type hobby struct {
	name, customer string
	products       []string // the most popular first
}

var hobbies = []hobby{
	{"camping", "camper", split("Tent, Sleeping bag, Head torch, Camping stove, Sleeping mat, Rucksack, Water filter, " +
		"Compass, Pocket knife, Walking poles, Tarp, Mess tin, Lantern, Dry bag, Hammock, Fire steel, Tent pegs, Gaiters")},
	{"baking", "baker", split("Mixing bowl, Loaf tin, Rolling pin, Whisk, Kitchen scales, Cooling rack, Proving basket, " +
		"Piping bag, Dough scraper, Muffin tray, Sieve, Pastry brush, Cake stand, Oven gloves, Tart ring, Bread flour, Yeast, Vanilla pods")},
	{"cycling", "cyclist", split("Helmet, Bike lock, Track pump, Front light, Inner tube, Bottle cage, Tyre levers, " +
		"Chain oil, Pannier, Saddle, Mudguards, Bell, Cycling gloves, Brake pads, Pedals, Bar tape, Spoke key, Work stand")},
	{"gardening", "gardener", split("Trowel, Watering can, Secateurs, Compost, Tomato seeds, Hose, Spade, " +
		"Seed tray, Rake, Wheelbarrow, Plant labels, Twine, Kneeling pad, Tulip bulbs, Trellis, Hoe, Cold frame, Dibber")},
	{"painting", "painter", split("Brush set, Canvas, Watercolours, Easel, Palette, Sketchbook, Acrylic paints, " +
		"Oil paints, Palette knife, Charcoal, Gesso, Masking fluid, Varnish, Pastels, Linseed oil, Fixative, Gouache, Smock")},
	{"music", "guitarist", split("Guitar strings, Tuner, Capo, Plectrums, Guitar strap, Amplifier, Jack lead, " +
		"Music stand, Metronome, Gig bag, Chord book, Delay pedal, Slide, String winder, Footstool, Fret polish, Looper, Pickup")},
}

func split(list string) []string { return strings.Split(list, ", ") }

func productID(title string) string { return strings.ReplaceAll(strings.ToLower(title), " ", "-") }

// Customers returns the id of one customer for each hobby.
func Customers() []string {
	ids := make([]string, len(hobbies))
	for i := range ids {
		ids[i] = customerID(i)
	}
	return ids
}

func customerID(i int) string {
	return fmt.Sprintf("%s-%d", hobbies[i%len(hobbies)].customer, i/len(hobbies)+1)
}

// Ratings returns a CSV file of 1 to 5 stars. Customers rate about 7 products of their own hobby
// highly, and about 2 others poorly. The same arguments always give the same file.
func Ratings(seed uint64, customers int) []byte {
	random := rand.New(rand.NewPCG(seed, 0))
	file := []byte("user,item,rating\n")
	for i := range customers {
		for h, hobby := range hobbies {
			for rank, title := range hobby.products {
				chance, stars := 0.02, 1+random.IntN(3)
				if h == i%len(hobbies) {
					chance, stars = 0.8/math.Pow(float64(rank+1), 0.35), 4+random.IntN(2)
				}
				if random.Float64() < chance {
					file = fmt.Appendf(file, "%s,%s,%d\n", customerID(i), productID(title), stars)
				}
			}
		}
	}
	return file
}

// Catalog returns a CSV file of each product's title and hobby.
func Catalog() []byte {
	file := []byte("item,title,category\n")
	for _, hobby := range hobbies {
		for _, title := range hobby.products {
			file = fmt.Appendf(file, "%s,%s,%s\n", productID(title), title, hobby.name)
		}
	}
	return file
}

// Suits reports whether a product belongs to a customer's hobby.
func Suits(customer, product string) bool {
	for _, hobby := range hobbies {
		for _, title := range hobby.products {
			if productID(title) == product {
				return strings.HasPrefix(customer, hobby.customer+"-")
			}
		}
	}
	return false
}
