package org.javatuples;
public final class Pair<A, B> implements Comparable<Pair<A, B>> {
    private final A first;
    private final B second;
    public Pair(A first, B second) { this.first = first; this.second = second; }
    public static <A, B> Pair<A, B> with(A first, B second) { return new Pair<>(first, second); }
    public A getValue0() { return first; }
    public B getValue1() { return second; }
    public <X> Pair<X, B> setAt0(X value) { return with(value, second); }
    public <X> Pair<A, X> setAt1(X value) { return with(first, value); }
    public java.util.List<Object> toList() { return java.util.Arrays.asList(first, second); }
    public boolean equals(Object other) {
        return other instanceof Pair && toList().equals(((Pair<?, ?>) other).toList());
    }
    public int hashCode() { return toList().hashCode(); }
    public String toString() { return toList().toString(); }
    public int compareTo(Pair<A, B> other) {
        int order = ((Comparable<A>) first).compareTo(other.first);
        return order != 0 ? order : ((Comparable<B>) second).compareTo(other.second);
    }
}
