package dev.javelin.it.released;

import java.nio.file.Path;
import org.junit.jupiter.api.function.ThrowingConsumer;

/**
 * One stored feature: how to write a folder that has it, and what that folder must give back.
 *
 * <p>Released folders were made by {@code write}, so what {@code check} expects can never change.
 * It is stated in literals and formulas, and never taken from a reader. To cover more, add a
 * sample.
 *
 * @param check is given a copy of the folder at another place, and may change it
 */
record Sample(String name, ThrowingConsumer<Path> write, ThrowingConsumer<Path> check) {}
